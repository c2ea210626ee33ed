#include "cells/program_cells.hpp"

#include <algorithm>

namespace polyregions {

// Without this the walk would ask about a unit that no cut disturbs once in every part of the cell.
bool ProgramCells::screen(int stage, const Screening& result) {
  const Stage& own = features_.model().stages[stage];
  std::fill_n(result.open, own.stride() / 8, 0);
  std::fill_n(result.alive, own.features() / 8, 0);
  for (int unit = 0; unit < own.units; ++unit) {
    const bool open = own.kind == StageKind::hinge ? screen_hinge(stage, unit, result)
                                                   : screen_maximum(stage, unit, result);
    result.open[unit / 8] |= open << unit % 8;
  }
  return true;
}

bool ProgramCells::screen_hinge(int stage, int unit, const Screening& result) {
  const Side found = side({stage, unit});
  result.states[unit] = found == Side::positive;
  return found == Side::both;
}

// Rules out the features that lose everywhere to the one that seems to lead at the witness.
bool ProgramCells::screen_maximum(int stage, int unit, const Screening& result) {
  const Stage& own = features_.model().stages[stage];
  const State leader = result.states[unit] = this->leader(stage, unit);
  bool open = false;
  for (State k = 0; k < own.rank; ++k) {
    const Cut beats = winning_cut(features_.model(), stage, unit, leader, k);
    if (k != leader && side(beats.test) == side_of(beats)) continue;
    result.alive[own.feature(unit, k) / 8] |= 1 << unit % 8;
    open = open || k != leader;
  }
  return open;
}

void ProgramCells::classify(const Word* wanted, Word* positive, Word* both) {
  const Watch& watch = watched();
  for (int w = 0; w < watch.words(); ++w) {
    const Word asked = wanted[w];
    positive[w] = both[w] = 0;
    for_each_member(&asked, 1, [&](int bit) {
      const Side found = watched_side(64 * w + bit);
      if (found != Side::nonpositive) (found == Side::both ? both : positive)[w] |= bit_of(bit);
    });
  }
}

}  // namespace polyregions
