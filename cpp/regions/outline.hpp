#pragma once

#include "cells/factory.hpp"

namespace polyregions {

// Which inequalities matter to the region whose features are on the path, in any dimension.
class Outline {
 public:
  explicit Outline(Features& features, CellKind kind = CellKind::automatic)
      : features_(features), cells_(make_cells(features, kind)) {}

  // Cuts that define the region within the domain, no two on one hyperplane. Some may be redundant.
  std::vector<Cut> cuts();
  // After cuts(), the region is on top.
  Cells& cells() { return *cells_; }
  // One cut for each facet, except those on the domain's boundary.
  std::vector<Cut> facets();
  // The `doubtful` cuts that hold facets, where these and the `others` are as cuts() gives them.
  std::vector<Cut> facets_among(std::span<const Cut> doubtful, std::span<const Cut> others);

 private:
  void keep(std::span<const Cut> cuts);
  void sift(std::span<const Cut> doubtful, std::vector<Cut>& facets);

  Features& features_;
  const std::unique_ptr<Cells> cells_;
};

}  // namespace polyregions
