#include "search/open_units.hpp"

#include <algorithm>
#include <utility>

namespace polyregions {
namespace {

constexpr int kLargestPairedRank = 16;

// Units that come sorted by position would make the path as long as the stage is wide.
constexpr int kWidestInOrder = 256;

uint32_t scrambled(int unit) { return uint32_t(unit) * 2654435769u; }

}  // namespace

void drop_twins(const Stage& stage, std::span<const uint8_t> twins, const Screening& screening) {
  const int groups = stage.stride() / 8;
  for (int group = 0; group < groups; ++group) {
    if (!screening.open[group]) continue;
    Word once = 0, twice = 0;
    for (int at = group; at < stage.rank * groups; at += groups) {
      screening.alive[at] &= ~twins[at];
      twice |= once & screening.alive[at];
      once |= screening.alive[at];
    }
    // With no feature left, which only unproved signs allow, the leader stays.
    const Word decided = screening.open[group] & once & ~twice;
    screening.open[group] &= twice;
    for_each_member(&decided, 1, [&](int bit) {
      const int unit = 8 * group + bit;
      State& state = screening.states[unit] = 0;
      while (!is_alive(screening, stage.feature(unit, state))) ++state;
    });
  }
}

void OpenUnits::list(const Model& model, int index, const Screening& screening, bool eager) {
  const Stage& own = model.stages[index];
  stage = index;
  too_many_pairs = own.rank > (eager ? kLargestPairedRank : 2);
  tests.clear();
  comparisons.clear();
  order_.clear();
  for (int group = 0; 8 * group < own.units; ++group) {
    const Word open = screening.open[group];
    for_each_member(&open, 1, [&](int bit) { order_.push_back(8 * group + bit); });
  }
  if (own.units > kWidestInOrder) std::ranges::sort(order_, {}, scrambled);
  for (int unit : order_) add_unit(own, unit, screening);
}

uint32_t turn_of(const Stage& stage, int unit) {
  return stage.units > kWidestInOrder ? scrambled(unit) : unit;
}

void OpenUnits::add_unit(const Stage& own, int unit, const Screening& screening) {
  const int first = int(comparisons.size());
  if (own.kind == StageKind::hinge || too_many_pairs) {
    comparisons.push_back({unit, first, first + 1, 0, 1});
    if (!too_many_pairs) tests.push_back({stage, unit});
    return;
  }
  State alive[kLargestPairedRank];
  int count = 0;
  for (State k = 0; k < own.rank; ++k) {
    if (is_alive(screening, own.feature(unit, k))) alive[count++] = k;
  }
  const int last = first + count * (count - 1) / 2;
  for (int j = 1; j < count; ++j) {
    for (int i = 0; i < j; ++i) {
      comparisons.push_back({unit, first, last, alive[i], alive[j]});
      tests.push_back({stage, own.feature(unit, alive[j]), own.feature(unit, alive[i])});
    }
  }
}

void OpenUnits::narrow(const OpenUnits& wider, const Word* open) {
  stage = wider.stage;
  too_many_pairs = false;
  tests.clear();
  comparisons.clear();
  for_each_member(open, wider.comparison_words(), [&](int index) {
    Comparison kept = wider.comparisons[index];
    kept.first = !comparisons.empty() && comparisons.back().unit == kept.unit ? comparisons.back().first
                                                                              : int(comparisons.size());
    comparisons.push_back(kept);
    tests.push_back(wider.tests[index]);
  });
  for (int i = int(comparisons.size()); i-- > 0;) {
    const bool ends_run = i + 1 == int(comparisons.size()) || comparisons[i + 1].unit != comparisons[i].unit;
    comparisons[i].last = ends_run ? i + 1 : comparisons[i + 1].last;
  }
}

Word OpenUnits::contenders(int index, const Word* open) const {
  Word features = 0;
  for (int i = comparisons[index].first; i < comparisons[index].last; ++i) {
    if (contains(open, i)) features |= bit_of(comparisons[i].minus) | bit_of(comparisons[i].plus);
  }
  return features;
}

bool OpenUnits::list_contests(const Stage& own, const Word* open, const Screening& screening,
                              std::vector<Contest>& contests) const {
  if (own.rank > kMostWallRank) return false;
  for_each_member(open, comparison_words(), [&](int index) {
    const int unit = comparisons[index].unit;
    if (!contests.empty() && contests.back().unit == unit) return;
    Word features = too_many_pairs ? 0 : contenders(index, open);
    for (State k = 0; too_many_pairs && k < own.rank; ++k)
      features |= Word{is_alive(screening, own.feature(unit, k))} << k;
    contests.push_back({unit, features});
  });
  return true;
}

void OpenUnits::candidates(int index, const Word* open, std::vector<State>& states) const {
  const Word features = contenders(index, open);
  states.clear();
  for_each_member(&features, 1, [&](State state) { states.push_back(state); });
}

}  // namespace polyregions
