// The walk of one layer on the whole space, through the tree whose nodes are the flats of its arrangement.
#pragma once

#include "search/walker.hpp"
#include "sections/arrangement.hpp"

namespace polyregions {

class FlatWalker final : public DepthFirstWalker {
 public:
  FlatWalker(Features& features, Counted counted, Tally& tally)
      : DepthFirstWalker(tally), arrangement_(features, counted) {}

  // Its decisions have states that no unit has, so every task but the root says which tree it is in.
  static bool owns(const Path& task) { return task.front().state >= Arrangement::kItself; }
  bool is_quicker(bool than_vertices) { return arrangement_.is_quicker(than_vertices); }

  void step() override {
    forks_.step(
        [&] {
          arrangement_.truncate(1);
          const bool is_own = !forks_.ahead();
          descend();
          tally_.entered[0] += is_own;
        },
        [&](const ForkStack::Fork& fork) {
          arrangement_.truncate(forks_.depth());
          arrangement_.push(fork.children[fork.next]);
          descend();
        });
  }

  std::vector<double> guess_children() override {
    arrangement_.truncate(forks_.depth());
    std::vector<double> guesses;
    for (const State child : forks_.top().waiting()) guesses.push_back(arrangement_.log2_regions_of(child));
    return guesses;
  }

 private:
  void descend() {
    const Decision* wanted = forks_.ahead();
    if (!wanted && arrangement_.count(tally_, log2_room_)) return void(++tally_.settled);
    arrangement_.list_children(children_);
    if (wanted && !std::ranges::binary_search(children_, wanted->state)) throw ForeignTask();
    forks_.push(0, children_);
  }

  Arrangement arrangement_;  // with one flat for each fork, and the current one on top
  std::vector<State> children_;
};

}  // namespace polyregions
