// Many annealers at once, on the threads of the search driver.
#pragma once

#include "extremal/annealer.hpp"

namespace polyregions {

// What it finds depends on these fields alone, and not on its thread.
struct Climb {
  Candidate candidate;  // the start, and then the best so far
  uint64_t seed;
  int64_t steps;
  double heat;
  int rounding_tries;  // if there are any, the result is in integers, and has no regions until it is
};

void run_climbs(const std::vector<Climb*>& climbs, int threads);

}  // namespace polyregions
