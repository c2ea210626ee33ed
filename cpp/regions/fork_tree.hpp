#pragma once

#include "regions/region_table.hpp"

namespace polyregions {

// The walk's tree, rebuilt from all its regions, without the children that were empty.
//
// It finds a region's neighbours with no arithmetic. Let a cut of unit u hold a facet F of region R, and let
// N be the region beyond F.
// - The cut crossed the inside of the cell at u's fork, so N is below that fork too.
// - Below that fork, every cell on the way to N lies on one side of F's hyperplane.
// - At any fork there, R's state and N's tie on F, by continuity. If they differ, the test between them is a
//   multiple of the hyperplane. It then has one sign on the whole cell, and R's state has no child.
// - At u's own fork, the same holds of the state that the cut opposes.
//
// So following those states either leads to N, or meets a fork with no such child. Only a maximum of three or
// more features allows the second.
class ForkTree {
 public:
  static constexpr int kNoChild = -1;

  ForkTree(const Model& model, const RegionTable& table);

  // Call this for every region in turn, before `across`.
  void move_to(int region);
  // The region that `states` lead to from the fork of a unit above the current region, or kNoChild.
  int across(int unit, std::span<const State> states) const { return descend(fork_of_[unit], states); }
  int find(std::span<const State> states) const { return descend(root_, states); }

 private:
  // Node r separates region r - 1 from region r, and ~r stands for region r. A fork with more than two
  // children is a chain of nodes to the right.
  struct Node {
    int unit;
    State before, after;
    int left, right;
  };

  bool continues(const Node& node) const { return node.right >= 0 && nodes_[node.right].unit == node.unit; }

  int descend(int at, std::span<const State> states) const {
    while (at >= 0) {
      const Node& node = nodes_[at];
      const State state = states[node.unit];
      const bool is_left = state == node.before;
      if (!is_left && state != node.after && !(state > node.after && continues(node))) return kNoChild;
      at = is_left ? node.left : node.right;
    }
    return ~at;
  }

  std::vector<Node> nodes_;
  int root_ = ~0;
  std::vector<int> fork_of_;  // for each unit that forks above the current region, the head of its chain
};

}  // namespace polyregions
