#include "regions/outline.hpp"

#include "arithmetic/interrupt.hpp"
#include "cells/pattern_cuts.hpp"

namespace polyregions {

// The top cell holds the region, so a cut either crosses it or already holds on it.
void Outline::keep(std::span<const Cut> cuts) {
  for (const Cut& cut : cuts) {
    poll_interrupt();
    if (cells_->side(cut.test) == Side::both) cells_->clip(cut, nullptr);
  }
}

std::vector<Cut> Outline::cuts() {
  cells_->truncate(1);
  all_cuts(features_.model(), features_.states(), [&](const Cut& cut) { return keep({&cut, 1}), true; });
  std::vector<Cut> cuts;
  cells_->list_cuts(cuts);
  return cuts;
}

std::vector<Cut> Outline::facets() { return cells_->vertices() ? cuts() : facets_among(cuts(), {}); }

std::vector<Cut> Outline::facets_among(std::span<const Cut> doubtful, std::span<const Cut> others) {
  std::vector<Cut> facets;
  if (doubtful.empty()) return facets;
  cells_->truncate(1);
  keep(others);
  sift(doubtful, facets);
  return facets;
}

// A cut holds a facet when it crosses the cell that all the other cuts make. We impose one half of the cuts
// and test the other half recursively, and then swap them. So m cuts take m log m steps.
void Outline::sift(std::span<const Cut> doubtful, std::vector<Cut>& facets) {
  if (doubtful.size() == 1) {
    if (cells_->side(doubtful[0].test) == Side::both) facets.push_back(doubtful[0]);
    return;
  }
  const auto first = doubtful.first(doubtful.size() / 2), second = doubtful.subspan(first.size());
  const int size = cells_->size();
  keep(second);
  sift(first, facets);
  cells_->truncate(size);
  keep(first);
  sift(second, facets);
}

}  // namespace polyregions
