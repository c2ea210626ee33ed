// The extremes of outputs on the closed domain, by branch and bound.
#pragma once

#include "pruning/enclosure.hpp"
#include "questions/records.hpp"
#include "search/walk.hpp"

namespace polyregions {

struct Extreme {
  Supremum supremum;
  std::optional<RationalVector> point;  // in the chart, if this walk found the value and points are wanted
};

// Each objective is an output or its negative. `known` has what each is already known to reach. The result is
// the greater of that and its supremum on the walk's tasks, or some greater value that it takes elsewhere.
std::vector<Extreme> find_extremes(Walk& walk, const std::vector<Objective>& objectives,
                                   const std::vector<Supremum>& known, bool wants_points);

// Upper bounds on the walk's tasks, without searching them.
std::vector<double> bound_extremes(Walk& walk, const std::vector<Objective>& objectives);

}  // namespace polyregions
