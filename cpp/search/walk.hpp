// Thrown by a visitor or a quest that knows the whole answer.
struct Answered {};

// One run of the walk over some subtrees. Each question is a function that takes a Walk.
#pragma once

#include "search/region_walkers.hpp"

namespace polyregions {

struct Walk {
  const Model& model() const { return problem->model; }

  // Counts the regions and no more. Like `visit`, it leaves the unfinished tasks in `result`.
  void count() {
    run([](int) { return nullptr; });
  }

  // Runs one V(arguments...) for each thread, and returns them.
  template <class V, class... Arguments>
  std::vector<std::unique_ptr<V>> visit(const Arguments&... arguments) {
    std::vector<std::unique_ptr<V>> visitors;
    for (int i = 0; i < options.threads; ++i) visitors.push_back(std::make_unique<V>(arguments...));
    run([&](int thread) { return visitors[thread].get(); });
    return visitors;
  }

  // For a visitor that needs all its regions in order.
  template <class V, class... Arguments>
  std::unique_ptr<V> record(const Arguments&... arguments) {
    if (options.threads != 1) throw std::invalid_argument("a record is made by one thread");
    return std::move(visit<V>(arguments...).front());
  }

  // Calls `search`, and returns whether Answered ended it. Then no task is left.
  bool until_answered(const auto& search) {
    try {
      search();
      return false;
    } catch (const Answered&) {
      result = {};
      return true;
    }
  }

  std::shared_ptr<Problem> problem;
  std::vector<Path> tasks;
  SearchOptions options;
  SearchResult result;
  // While a branch and bound runs: each alternative's level and its greatest open bound, lately. It is for
  // display.
  std::function<std::vector<std::pair<double, double>>()> standing = {};

 private:
  static bool is_tiny(const Model& model) {
    int tests = 0;
    for (const Stage& stage : model.stages)
      tests += stage.kind == StageKind::linear ? 0 : stage.units * stage.rank;
    return tests <= 256 && log2_most_regions(tests, model.dimension()) <= 14;
  }

  void run(const std::function<Visitor*(int thread)>& visitor_of) {
    const auto make = [&](int thread) {
      return std::make_unique<RegionWalkers>(*problem, options, visitor_of(thread));
    };
    result = search(make, tasks, options, is_tiny(model()));
  }
};

}  // namespace polyregions
