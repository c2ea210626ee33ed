#include "search/fork_stack.hpp"

#include <algorithm>

namespace polyregions {

void ForkStack::start(Path task) {
  clear();
  task_ = std::move(task);
  at_root_ = true;
}

void ForkStack::clear() {
  task_.clear();
  followed_ = depth_ = 0;
  at_root_ = false;
}

void ForkStack::push(int unit, std::vector<State>& children) {
  POLYREGIONS_INVARIANT(std::ranges::is_sorted(children));
  if (depth_ == int(forks_.size())) forks_.push_back(std::make_unique<Fork>());
  Fork& fork = *forks_[depth_];
  fork.unit = unit;
  fork.children.swap(children);
  fork.next = 0;
  fork.end = int(fork.children.size());
  if (const Decision* wanted = ahead()) {
    if (wanted->unit != unit) throw ForeignTask();
    // Another search may have listed a child that this one knows to be empty, and then none is left.
    fork.next = int(std::ranges::find(fork.children, wanted->state) - fork.children.begin());
    fork.end = std::min(fork.next + 1, fork.end);
    ++followed_;
  }
  ++depth_;
}

void ForkStack::skip_child() {
  POLYREGIONS_INVARIANT(!top().waiting().empty());
  ++forks_[depth_ - 1]->next;
  pop_finished();
}

Path ForkStack::path_to(int depth, int child) const {
  Path path;
  for (int i = 0; i <= depth; ++i) {
    const Fork& fork = *forks_[i];
    path.push_back({fork.unit, fork.children[i == depth ? child : fork.next - 1]});
  }
  return path;
}

std::optional<Path> ForkStack::give_away() {
  for (int depth = int(task_.size()); depth < depth_; ++depth) {
    Fork& fork = *forks_[depth];
    if (fork.end - fork.next > (depth + 1 == depth_)) return path_to(depth, --fork.end);
  }
  return std::nullopt;
}

std::vector<Path> ForkStack::unfinished() const {
  if (at_root_ || ahead()) return {task_};
  std::vector<Path> paths;
  for (int depth = depth_; depth-- > 0;) {
    for (int child = forks_[depth]->next; child < forks_[depth]->end; ++child)
      paths.push_back(path_to(depth, child));
  }
  return paths;
}

}  // namespace polyregions
