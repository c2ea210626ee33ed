// The driver of every search: its threads, which pass subtrees to each other as paths, and its stops.
#pragma once

#include <functional>
#include <limits>

#include "cells/factory.hpp"
#include "search/walker.hpp"

namespace polyregions {

struct SearchOptions {
  bool certified = true;
  CellKind cells = CellKind::automatic;
  bool sections = true;  // see UnitWalker
  int threads = 1;
  // The search stops soon after it has found more regions than this.
  uint64_t limit = std::numeric_limits<uint64_t>::max();
  // Called on the calling thread every few tens of milliseconds, with the regions so far and whether
  // any subtree is done. If it returns false, the search stops at once. If it or poll_interrupt() throws, the
  // search stops and the exception goes on.
  std::function<bool(uint64_t regions, bool advanced)> report;
};

struct SearchResult {
  Tally tally;
  FilterStatistics statistics;
  std::vector<Path> unfinished;  // in order; searching these finds exactly the regions not yet visited
};

// What one thread searches with.
class Worker {
 public:
  virtual ~Worker() = default;
  virtual Walker& walker_for(const Path& task) = 0;
  // Whether one walker serves all tasks, and does better with many at once.
  virtual bool takes_many_tasks() const { return false; }
  virtual FilterStatistics statistics() const { return {}; }

  Tally tally;  // of all its walkers
};

using MakeWorker = std::function<std::unique_ptr<Worker>(int thread)>;

// Each thread makes its own worker. No thread outlives the call. A search that `may_be_brief`, beside the
// time that it takes to start a thread, is begun on the calling one.
SearchResult search(const MakeWorker& make_worker, std::vector<Path> tasks, const SearchOptions& options,
                    bool may_be_brief = false);

}  // namespace polyregions
