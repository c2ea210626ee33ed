// The walk's tests as rows of a linear program.
#pragma once

#include "bounds/rows.hpp"
#include "cells/cells.hpp"

namespace polyregions {

class SimplexRows {
 public:
  SimplexRows(Features& features, FilterStatistics& statistics);

  // Writes the test, climbing as far as it takes to make it accurate. False if it is identically zero.
  bool load(const Test& test, FloatRow& row);
  // The form that is positive on the side that the cut keeps.
  void load_exactly(const Cut& cut, IntegerVector& form);
  // A guess at the feature of a maximum that is largest at the point.
  State leader_at(int stage, int unit, const double* point);

 private:
  Features& features_;
  const Model& model_;
  FilterStatistics& statistics_;
  std::vector<double> form_;
};

}  // namespace polyregions
