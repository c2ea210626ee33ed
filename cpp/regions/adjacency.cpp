#include "regions/adjacency.hpp"

#include <stdexcept>

#include "arithmetic/interrupt.hpp"
#include "regions/fork_tree.hpp"
#include "regions/outline.hpp"
#include "search/replay.hpp"

namespace polyregions {
namespace {

// Answers by arithmetic what the ForkTree cannot: whether a cut holds a facet, and which feature wins beyond
// a facet on which many tie.
class Arithmetic {
 public:
  Arithmetic(const Problem& problem, const RegionTable& table, CellKind cells)
      : model_(problem.model), table_(table), cells_(cells), replay_(problem) {}

  void keep_true_facets(int region, std::span<const State> states, std::vector<SharedFacet>& candidates) {
    std::vector<Cut> doubtful, others;
    for (size_t i = table_.cuts().starts[region]; i < table_.cuts().starts[region + 1]; ++i) {
      const bool is_candidate = std::ranges::count(candidates, i, &SharedFacet::cut);
      (is_candidate ? doubtful : others).push_back(cut(i, states));
    }
    Features& features = replay_.enter(states);
    if (!outline_) outline_.emplace(features, cells_);
    const std::vector<Cut> facets = outline_->facets_among(doubtful, others);
    std::erase_if(candidates, [&](const SharedFacet& candidate) {
      return !std::ranges::count(facets, cut(candidate.cut, states).test, &Cut::test);
    });
  }

  std::span<const State> states_beyond(const SharedFacet& facet, std::span<const State> states) {
    replay_.enter(states);
    return replay_.cross(cut(facet.cut, states)).states();
  }

 private:
  Cut cut(size_t index, std::span<const State> states) const {
    return cut_of(model_, states, table_.cuts().items[index]);
  }

  const Model& model_;
  const RegionTable& table_;
  const CellKind cells_;
  Replay replay_;
  std::optional<Outline> outline_;
};

}  // namespace

void for_each_shared_facet(const Problem& problem, const RegionTable& table, CellKind cells,
                           const std::function<bool(int, int)>& wanted,
                           const std::function<void(const SharedFacet&, std::span<const State>)>& action) {
  ForkTree tree(problem.model, table);
  Arithmetic arithmetic(problem, table, cells);
  std::vector<State> states(problem.model.units());
  std::vector<SharedFacet> candidates;
  for (int region = 0; region < table.size(); ++region) {
    if (region % 256 == 0) poll_interrupt();
    add_to_states(table.changes()[region], states);
    tree.move_to(region);
    const auto is_wanted = [&](int neighbor) { return neighbor > region && wanted(region, neighbor); };

    candidates.clear();
    for (size_t cut = table.cuts().starts[region]; cut < table.cuts().starts[region + 1]; ++cut) {
      const auto [unit, state] = table.cuts().items[cut];
      const State own = std::exchange(states[unit], state);
      const int neighbor = tree.across(unit, states);
      states[unit] = own;
      if (neighbor == ForkTree::kNoChild || is_wanted(neighbor))
        candidates.push_back({region, neighbor, cut});
    }
    if (!table.only_facets() && !candidates.empty()) arithmetic.keep_true_facets(region, states, candidates);

    for (SharedFacet& facet : candidates) {
      if (facet.neighbor == ForkTree::kNoChild) {
        facet.neighbor = tree.find(arithmetic.states_beyond(facet, states));
        if (facet.neighbor == ForkTree::kNoChild) throw std::logic_error("a facet has no region beyond it");
        if (!is_wanted(facet.neighbor)) continue;
      }
      action(facet, states);
    }
  }
}

}  // namespace polyregions
