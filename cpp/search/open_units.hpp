// The units of one stage that a cell leaves undecided, and the tests that will decide them.
#pragma once

#include "sections/walls.hpp"

namespace polyregions {

inline bool is_alive(const Screening& screening, int feature) {
  return screening.alive[feature >> 3] >> (feature & 7) & 1;
}

// Rules out the stage's twins, and decides the units that have one feature left.
void drop_twins(const Stage& stage, std::span<const uint8_t> twins, const Screening& screening);

// Along any path, the forks of one stage come in increasing order of this.
uint32_t turn_of(const Stage& stage, int unit);

// Each open unit has a run of comparisons. A hinge has one. A maximum has one for each pair of its features
// that may win, and a feature is ruled out once it has lost a pair on the whole cell. A maximum with
// `too_many_pairs` has one comparison and no test, and the walk compares its features on reaching it.
struct OpenUnits : Watch {
  struct Comparison {
    int unit;
    int first, last;    // the unit's run of comparisons
    State minus, plus;  // the states that the negative and the positive side of the test favour
  };

  std::vector<Comparison> comparisons;
  bool too_many_pairs = false;

  int comparison_words() const { return words_for(int(comparisons.size())); }

  void list(const Model& model, int stage, const Screening& screening, bool eager);
  // Keeps the `open` comparisons of `wider`, in order.
  void narrow(const OpenUnits& wider, const Word* open);
  // The features of a maximum that may still win, in order.
  void candidates(int index, const Word* open, std::vector<State>& states) const;

  // Lists the open maxima with the features that may still win. False if a set of those is not a word.
  bool list_contests(const Stage& stage, const Word* open, const Screening& screening,
                     std::vector<Contest>& contests) const;

  // Closes the `wanted` comparisons whose tests do not take `both` signs, and calls decide(unit, state) for
  // each unit that is left with one state.
  void resolve(const Word* wanted, const Word* positive, const Word* both, Word* open,
               const auto& decide) const;

 private:
  void add_unit(const Stage& stage, int unit, const Screening& screening);
  Word contenders(int index, const Word* open) const;

  std::vector<int> order_;
};

void OpenUnits::resolve(const Word* wanted, const Word* positive, const Word* both, Word* open,
                        const auto& decide) const {
  for (int w = 0, count = comparison_words(); w < count; ++w) {
    while (const Word settled = open[w] & wanted[w] & ~both[w]) {
      const int index = 64 * w + std::countr_zero(settled);
      const Comparison& own = comparisons[index];
      if (own.last == own.first + 1) {
        erase(open, index);
        decide(own.unit, contains(positive, index) ? own.plus : own.minus);
        continue;
      }
      Word contenders = 0, beaten = 0;
      for (int i = own.first; i < own.last; ++i) {
        if (!contains(open, i)) continue;
        contenders |= bit_of(comparisons[i].minus) | bit_of(comparisons[i].plus);
        if (contains(wanted, i) && !contains(both, i))
          beaten |= bit_of(contains(positive, i) ? comparisons[i].minus : comparisons[i].plus);
      }
      for (int i = own.first; i < own.last; ++i) {
        if (beaten & (bit_of(comparisons[i].minus) | bit_of(comparisons[i].plus))) erase(open, i);
      }
      // Unproved signs can have every feature beaten.
      const Word left = contenders & ~beaten;
      if ((left & (left - 1)) == 0) decide(own.unit, std::countr_zero(left ? left : contenders));
    }
  }
}

}  // namespace polyregions
