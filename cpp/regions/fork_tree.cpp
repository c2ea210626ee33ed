#include "regions/fork_tree.hpp"

#include "arithmetic/interrupt.hpp"
#include "search/open_units.hpp"

namespace polyregions {

// Two consecutive regions separate at the fork of the first unit in which they differ. Forks nest in the
// order in which the walk takes their units, so those units are enough to rebuild the tree.
ForkTree::ForkTree(const Model& model, const RegionTable& table)
    : nodes_(table.size()), fork_of_(model.units()) {
  std::vector<uint64_t> turns;
  for (uint64_t index = 0; index < model.stages.size(); ++index) {
    const Stage& stage = model.stages[index];
    for (int unit = 0; unit < stage.units; ++unit) turns.push_back(index << 32 | turn_of(stage, unit));
  }
  std::vector<State> states(model.units());
  std::vector<int> path;  // the nodes above the last region that have it on their right
  for (int region = 0; region < table.size(); ++region) {
    if (region % 4096 == 0) poll_interrupt();
    const auto changes = table.changes()[region];
    add_to_states(changes, states);
    if (region == 0) continue;
    const auto [unit, step] =
        std::ranges::min(changes, {}, [&](const Change& change) { return turns[change.unit]; });
    int left = ~(region - 1);
    for (; !path.empty() && turns[nodes_[path.back()].unit] > turns[unit]; path.pop_back())
      left = path.back();
    nodes_[region] = {unit, states[unit] - step, states[unit], left, ~region};
    (path.empty() ? root_ : nodes_[path.back()].right) = region;
    path.push_back(region);
  }
}

void ForkTree::move_to(int region) {
  int at = region == 0 ? root_ : nodes_[region].right;
  if (region > 0 && continues(nodes_[region])) at = nodes_[at].left;
  for (; at >= 0; at = nodes_[at].left) fork_of_[nodes_[at].unit] = at;
}

}  // namespace polyregions
