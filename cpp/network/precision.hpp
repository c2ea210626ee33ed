// How many limbs each stage is computed with. This guides effort alone, and decides no sign.
#pragma once

#include "network/float_forms.hpp"

namespace polyregions {

// Error bounds lose a few bits at each stage, although true errors hardly grow. So a stage needs the accuracy
// that the last one should have, plus all the bits that will be lost on the way. That suits the walk: the
// stages with many limbs are the early ones, which have few cells.
class PrecisionPlan {
 public:
  // For an accuracy that no number of limbs gives.
  static constexpr int kUnattainable = kMostLimbs + 1;

  explicit PrecisionPlan(const Model& model);

  // In bits, for the stage to serve the walk.
  double accuracy(int stage) const { return target_ + lost_between(stage, last_); }
  double lost_between(int stage, int later) const { return lost_[std::max(stage, later)] - lost_[stage]; }
  int last() const { return last_; }
  int limbs(int stage) const { return limbs_[stage]; }
  int limbs_for(int stage, double accuracy) const;
  // Whether the stage has fallen so far below the plan that many signs would stay unproved.
  bool falls_short(int stage, double measured) const;

  // Replaces the guesses by what the stages up to this one lose on the current path.
  void measure(const FloatForms& forms, int stage);

  // The target rises while stages must often be computed again, and sinks back when they need not.
  void note_stage() { --repeats_; }
  void note_repeat(int stages);

 private:
  double accuracy_of_sums(int stage, int limbs) const;
  void plan();

  const Model& model_;
  const int last_;  // the last stage whose signs matter
  double target_;
  int64_t repeats_ = 0;
  std::vector<double> term_bits_;      // the logarithm of the length of a stage's sums
  std::vector<double> losses_, lost_;  // in each stage, and up to it
  int measured_ = 0;
  std::vector<int> limbs_;
};

}  // namespace polyregions
