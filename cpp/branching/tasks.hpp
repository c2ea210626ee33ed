// The paths that name the parts of a branch and bound. Unlike the walk's, they say what holds in the part and
// not how to get there, so any search can go on from them, however it chooses its forks.
#pragma once

#include "search/fork_stack.hpp"

namespace polyregions {

struct BranchTask {
  static bool owns(const Path& path);
  // The empty path stands for the whole search, which is one task for each alternative.
  static std::vector<BranchTask> of(const Path& path, int units, int alternatives);
  // Paths with higher bounds come first.
  Path path() const;

  int alternative = 0;
  float bound = INFINITY;  // proved, on the alternative's least condition
  Path tightened;          // the decisions for which the ranges were found again
  Path decisions;          // and those below
};

// The least float that is no less.
float float_above(double value);

}  // namespace polyregions
