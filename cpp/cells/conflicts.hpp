// What refutations have taught about the watched tests of one cell.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <vector>

namespace polyregions {

// A refutation uses only some of the cuts made below a cell. No part of the cell can have all of those, and
// we call them a conflict. So where another part has all but the last of them, the last needs no linear
// program.
class Conflicts {
 public:
  // The cuts by the first few watched tests have numbers. No conflict with any other is kept.
  static constexpr int kNumbers = 128, kNoNumber = -1;
  using Cuts = std::bitset<kNumbers>;

  static int number_of(int watched, bool positive) {
    return watched < kNumbers / 2 ? 2 * watched + positive : kNoNumber;
  }

  void clear() {
    for (Recent& recent : by_last_) recent.added = 0;
  }

  void add(const Cuts& earlier, int last) {
    if (last >= int(by_last_.size())) by_last_.resize(last + 1);
    Recent& recent = by_last_[last];
    recent.earlier[recent.added++ % kKept] = earlier;
  }

  bool rule_out(const Cuts& made, int next) const {
    if (next == kNoNumber || next >= int(by_last_.size())) return false;
    const Recent& recent = by_last_[next];
    return std::any_of(recent.earlier.begin(), recent.earlier.begin() + std::min(recent.added, kKept),
                       [&](const Cuts& earlier) { return (earlier & ~made).none(); });
  }

 private:
  // The walk is depth first, so the latest conflicts are the likeliest to recur.
  static constexpr size_t kKept = 32;
  struct Recent {
    std::array<Cuts, kKept> earlier;
    size_t added = 0;
  };

  std::vector<Recent> by_last_;
};

}  // namespace polyregions
