// The arguments of the questions about outputs, as Python gives them.
#pragma once

#include "bindings.hpp"
#include "measures/ruler.hpp"
#include "shapes/parts.hpp"

namespace pybind11::detail {

using polyregions::Condition, polyregions::Multiple, polyregions::Norm, polyregions::Objective;

template <>
struct type_caster<Condition> : plain_caster<Condition, std::pair<int, bool>> {
  static Condition from(auto pair) { return {pair.first, pair.second}; }
};

template <>
struct type_caster<Multiple> : plain_caster<Multiple, std::pair<int, int>> {
  static Multiple from(auto pair) { return {pair.first, pair.second}; }
};

// An output and a sign.
template <>
struct type_caster<Objective> : plain_caster<Objective, std::pair<int, int>> {
  static Objective from(auto pair) {
    return pair.second > 0 ? Objective{pair.first} : Objective{-1, pair.first};
  }
};

template <>
struct type_caster<Norm> : plain_caster<Norm, double> {
  static Norm from(double p) { return p == 1 ? Norm::one : p == 2 ? Norm::two : Norm::infinity; }
};

}  // namespace pybind11::detail
