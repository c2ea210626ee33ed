#include "branching/tasks.hpp"

#include <bit>
#include <cfloat>

namespace polyregions {
namespace {

// The states of a path's entries, which no unit of the walk has. Checkpoints hold these numbers.
constexpr State kTightened = 1 << 29, kDecided = kTightened + 2, kAlternative = kTightened + 4;
constexpr State kBound = kTightened + 5;  // in the first entry, whose "unit" is the bound's rank

// Floats from the greatest down, as integers from 0 up. The last bit is lost, and is filled in upwards.
int rank_of(float bound) {
  const uint32_t bits = std::bit_cast<uint32_t>(bound);
  return int((bits >> 31 ? bits : 0x7fffffffu - bits) >> 1);
}

float bound_of(int rank) {
  const uint32_t place = uint32_t(rank) << 1;
  const float bound = std::bit_cast<float>(place >> 31 ? place : 0x7fffffffu - place);
  return std::isnan(bound) ? INFINITY : bound;
}

}  // namespace

float float_above(double value) {
  if (!(value <= FLT_MAX)) return INFINITY;
  const float rounded = float(std::max<double>(value, -FLT_MAX));
  return rounded < value ? std::nextafter(rounded, INFINITY) : rounded;
}

bool BranchTask::owns(const Path& path) { return path.size() >= 2 && path[0].state == kBound; }

std::vector<BranchTask> BranchTask::of(const Path& path, int units, int alternatives) {
  if (path.empty()) {
    std::vector<BranchTask> all(alternatives);
    for (int k = 0; k < alternatives; ++k) all[k].alternative = k;
    return all;
  }
  if (!owns(path)) throw ForeignTask();
  BranchTask task{path[1].unit, bound_of(path[0].unit), {}, {}};
  if (path[1].state != kAlternative || task.alternative < 0 || task.alternative >= alternatives)
    throw ForeignTask();
  for (const auto [unit, state] : std::span(path).subspan(2)) {
    if (state < kTightened || state >= kAlternative || unit < 0 || unit >= units) throw ForeignTask();
    (state < kDecided ? task.tightened : task.decisions).push_back({unit, state % 2});
  }
  return {task};
}

Path BranchTask::path() const {
  Path path{{rank_of(bound), kBound}, {alternative, kAlternative}};
  for (const auto [unit, state] : tightened) path.push_back({unit, kTightened + state});
  for (const auto [unit, state] : decisions) path.push_back({unit, kDecided + state});
  return path;
}

}  // namespace polyregions
