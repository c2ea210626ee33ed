// Where a depth-first search stands in its tree, and the names of the subtrees that it has yet to search.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "arithmetic/invariant.hpp"
#include "network/model.hpp"

namespace polyregions {

struct Decision {
  int unit;  // numbered across the model
  State state;
  auto operator<=>(const Decision&) const = default;
};

// A subtree, named by the decisions at the forks above it. Threads pass paths to each other and checkpoints
// save them, so their meaning may not depend on the machine or change between releases.
using Path = std::vector<Decision>;

struct ForeignTask : std::invalid_argument {
  ForeignTask() : std::invalid_argument("the task does not belong to this search") {}
};

// The forks between the root and the search. A task is the path of the subtree to search: on the way down to
// it, each fork keeps only the child that the task names.
class ForkStack {
 public:
  struct Fork {
    int unit;
    std::vector<State> children;  // in increasing order, so that paths compare in the order of the search
    int next, end;                // the children that wait

    std::span<const State> waiting() const { return std::span(children).subspan(next, end - next); }
  };

  void start(Path task);
  void clear();
  bool busy() const { return at_root_ || depth_ > 0; }
  int depth() const { return depth_; }
  const Fork& top() const { return *forks_[depth_ - 1]; }
  // The decision that the task makes at the next fork, or null once the search has reached the task.
  const Decision* ahead() const { return followed_ < task_.size() ? &task_[followed_] : nullptr; }

  // Calls enter_root() or enter_child(the top fork), which may push one fork. If that throws, the child still
  // waits, and only unfinished() and start() may follow.
  void step(const auto& enter_root, const auto& enter_child) {
    POLYREGIONS_INVARIANT(busy());
    const bool was_following = ahead();
    const int depth = depth_;
    if (at_root_) {
      enter_root();
      at_root_ = false;
    } else {
      Fork& fork = *forks_[depth - 1];
      enter_child(fork);
      ++fork.next;
    }
    if (was_following && (depth_ == depth || (top().next == top().end && ahead()))) throw ForeignTask();
    pop_finished();
  }

  // Takes the children, and leaves a spare list in their place.
  void push(int unit, std::vector<State>& children);
  // Passes over the next child of the top fork.
  void skip_child();

  // Parts with the last subtree that is waiting, unless there is no other.
  std::optional<Path> give_away();
  // What is left of the task, in order.
  std::vector<Path> unfinished() const;

 private:
  void pop_finished() {
    while (depth_ > 0 && top().next == top().end) --depth_;
  }
  Path path_to(int depth, int child) const;

  Path task_;
  size_t followed_ = 0;
  bool at_root_ = false;
  std::vector<std::unique_ptr<Fork>> forks_;  // those beyond the depth are kept for their memory
  int depth_ = 0;
};

}  // namespace polyregions
