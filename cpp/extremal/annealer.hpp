// Random moves of one sketch: towards many regions, or towards small integers.
#pragma once

#include "extremal/slider.hpp"

namespace polyregions {

// A sketch, and the guide's count of it.
struct Candidate {
  Sketch sketch;
  int64_t regions = 0;
};

class Annealer {
 public:
  // The start may be degenerate, or all zeros. It is then shaken until its count is clear.
  Annealer(const Sketch& start, uint64_t seed);

  // Keeps `best` up to date, so an interrupt loses nothing. A step takes about as long as a count. The
  // temperature is a share of the count, and falls from `heat` to a tenth of that.
  void anneal(int64_t steps, double heat, Candidate& best);
  // Rounds the units in turn, each at the smallest scale that loses no region in so many tries. Meanwhile
  // the later ones wander, and so make room. The result has no regions if that fails.
  Candidate in_integers(int tries);

 private:
  int refit_last_feature(double temperature, int64_t trusted);
  void nudge(int layer);
  void jiggle(std::span<double> numbers, double size);
  bool round_unit(int layer, int unit, int tries, std::span<const double> scales, std::span<double> integers,
                  double& scale);
  bool consider_trial(double temperature, int64_t trusted);

  Dice dice_;
  Guide guide_;
  Slider slider_;
  Candidate now_;
  Sketch trial_;
};

}  // namespace polyregions
