#pragma once

#include "cells/cells.hpp"

namespace polyregions {

// Whether floats prove that a form is no multiple of a wall. Errors are in the 1-norm, and the wall's largest
// entry is at `pivot`.
bool surely_no_multiple(std::span<const double> form, double error, std::span<const double> wall,
                        double wall_error, size_t pivot);

// The features of a region that is known by its states, without a walk.
class Replay {
 public:
  explicit Replay(const Problem& problem);

  Features& features() { return features_; }
  // Puts every stage on the path. Those up to the first changed state are kept from the last call.
  Features& enter(std::span<const State> states);
  // Steps from the current region into its neighbour. `facet` must hold a facet of it.
  Features& cross(const Cut& facet);

 private:
  void finish(int stage);
  int sign_beyond(const Test& test);

  Features features_;
  const Model& model_;
  int known_ = 1;  // stages on the path
  std::vector<uint8_t> none_open_;

  // The facet being crossed, and its test's form, which is largest at `pivot_`.
  Cut facet_{};
  std::vector<double> wall_, form_;
  double wall_error_ = 0;
  size_t pivot_ = 0;
  IntegerVector exact_wall_;  // empty until it is needed
};

}  // namespace polyregions
