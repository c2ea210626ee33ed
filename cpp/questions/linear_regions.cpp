#include "questions/linear_regions.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "bounds/rounding.hpp"
#include "regions/adjacency.hpp"
#include "regions/map_comparison.hpp"

namespace polyregions {
namespace {

class DisjointSets {
 public:
  explicit DisjointSets(int size) : parents_(size), count_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  int count() const { return count_; }
  bool together(int a, int b) { return root(a) == root(b); }
  // They must be apart.
  void unite(int a, int b) {
    const int first = root(a), second = root(b);
    parents_[std::max(first, second)] = std::min(first, second);
    --count_;
  }

 private:
  int root(int member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  std::vector<int> parents_;
  int count_;
};

}  // namespace

// The weights are at most 1, so the digest inherits at most the sum of the forms' own errors.
void MapRecorder::visit(Features& features, Cells& cells) {
  const int last = features.model().last_stage(), outputs = features.model().stages[last].units;
  const auto [entries, size, width] = features.table(last);
  if (weights_.empty()) {
    std::minstd_rand random;
    weights_.resize(size_t(size) * outputs);
    for (double& weight : weights_) weight = 0.5 + std::ldexp(double(random()), -32);
  }
  ProvedSum sum;
  for (size_t c = 0; c < size_t(size); ++c) {
    for (int output = 0; output < outputs; ++output)
      sum.add_product(weights_[c * outputs + output], entries[c * width + output]);
  }
  for (int output = 0; output < outputs; ++output) sum.add_error(entries[size_t(size) * width + output]);
  digests.push_back({sum.value(), sum.error()});
  table.record(features, cells);
}

int count_linear_regions(const Problem& problem, std::span<MapRecorder* const> recorders, CellKind cells) {
  std::vector<RegionTable*> parts;
  for (MapRecorder* recorder : recorders) parts.push_back(&recorder->table);
  const RegionTable table = RegionTable::join(parts);
  std::vector<MapDigest> digests;
  digests.reserve(table.size());
  for (MapRecorder* recorder : recorders)
    std::ranges::copy(std::exchange(recorder->digests, {}), std::back_inserter(digests));

  DisjointSets merged(table.size());
  std::optional<StateReader> states_of;  // most networks need neither
  std::optional<MapComparison> maps;
  const auto may_merge = [&](int a, int b) {
    const bool differ = std::abs(digests[a].value - digests[b].value) > digests[a].error + digests[b].error;
    return !differ && !merged.together(a, b);
  };
  const auto merge_if_equal = [&](const SharedFacet& facet, std::span<const State> states) {
    if (merged.together(facet.region, facet.neighbor)) return;
    if (!maps) {
      states_of.emplace(table, problem.model.units());
      maps.emplace(problem);
    }
    if (maps->are_equal(states, (*states_of)(facet.neighbor))) merged.unite(facet.region, facet.neighbor);
  };
  for_each_shared_facet(problem, table, cells, may_merge, merge_if_equal);
  return merged.count();
}

}  // namespace polyregions
