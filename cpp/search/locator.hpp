#pragma once

#include "cells/point_cell.hpp"
#include "search/unit_walker.hpp"

namespace polyregions {

// Finds the region of a point, with no linear program.
class Locator : private Visitor {
 public:
  explicit Locator(const Problem& problem, PointCell::Axes axes = PointCell::Axes::model)
      : features_(problem, true), cell_(features_, axes), walker_(features_, cell_, this, tally_) {}

  // `vectors` are as for PointCell::place. The result has that region's states and forms until the next call.
  Features& locate(std::vector<IntegerVector> vectors) {
    cell_.place(std::move(vectors));
    walker_.start({});
    walker_.step();
    return features_;
  }

 private:
  void visit(Features&, Cells&) override {}

  Features features_;
  PointCell cell_;
  Tally tally_;
  UnitWalker walker_;
};

}  // namespace polyregions
