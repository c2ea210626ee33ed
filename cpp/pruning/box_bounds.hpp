// Proved bounds on the outputs, on any number of boxes inside one problem's domain, with no walk.
#pragma once

#include "cells/point_cell.hpp"
#include "pruning/enclosure.hpp"

namespace polyregions {

class BoxBounds {
 public:
  // The model must have dropped no coordinate.
  explicit BoxBounds(const Problem& problem);

  // The box is in the chart's coordinates. If this is true, all that follows is about that box.
  bool enclose(const RationalVector& lower, const RationalVector& upper);
  // At least the output plus the constant, on the whole closed box.
  double supremum(int output, const Rational& constant);
  // For each coordinate, roughly how far it can move the output within the box. This proves nothing.
  std::vector<double> sway(int output);

 private:
  void check_ready(int output) const;

  Features features_;
  PointCell uncut_;
  std::optional<FloatBox> box_;  // in the model's coordinates
  Enclosure enclosure_;
  bool is_enclosed_ = false;
};

}  // namespace polyregions
