#include "network/precision.hpp"

#include <cmath>
#include <numeric>

namespace polyregions {
namespace {

// In bits. The greatest target leaves the last stages of an ordinary network in plain doubles.
constexpr double kLeastTarget = 24, kGreatestTarget = 44, kTargetStep = 4, kTolerated = 6;
constexpr double kBitsOfFurtherLimb = 44;

// Computing a stage again costs as much as this many in their turn, on the scale of PrecisionPlan::repeats_.
constexpr int kCostOfRepeat = 16;

// With weights of random signs, about half of them on units that are off, the bound grows by the square root
// of the number of terms.
double guess_loss(double term_bits) { return std::max(0.0, term_bits / 2 - 0.8); }

}  // namespace

PrecisionPlan::PrecisionPlan(const Model& model)
    : model_(model),
      last_(std::max(0, model.last_stage() - (model.stages.back().kind == StageKind::linear))),
      target_(kLeastTarget),
      term_bits_(model.stages.size(), 1) {
  for (const Node& node : model.nodes) {
    if (node.weights)
      term_bits_[node.depth] = std::max<double>(term_bits_[node.depth], node.weights->most_terms());
  }
  for (double& bits : term_bits_) losses_.push_back(guess_loss(bits = std::log2(bits)));
  plan();
}

// Relative to the magnitudes of their terms; see kernels/limbs.inc.
double PrecisionPlan::accuracy_of_sums(int stage, int limbs) const {
  const double in_doubles = 53 - std::max(term_bits_[stage], 3.0);
  return limbs == 1 ? in_doubles : in_doubles + kBitsOfFurtherLimb * (limbs - 1) - std::log2(model_.size());
}

int PrecisionPlan::limbs_for(int stage, double accuracy) const {
  int limbs = 1;
  while (limbs < kUnattainable && accuracy_of_sums(stage, limbs) - losses_[stage] < accuracy) ++limbs;
  return limbs;
}

bool PrecisionPlan::falls_short(int stage, double measured) const {
  return stage <= last_ && limbs_[stage] != kUnattainable && measured < accuracy(stage) - kTolerated;
}

void PrecisionPlan::plan() {
  lost_.resize(losses_.size());
  std::partial_sum(losses_.begin(), losses_.end(), lost_.begin());
  limbs_.assign(losses_.size(), 1);
  for (int stage = last_; stage >= 0; --stage)
    limbs_[stage] = std::max(limbs_for(stage, accuracy(stage)), stage < last_ ? limbs_[stage + 1] : 1);
}

void PrecisionPlan::measure(const FloatForms& forms, int stage) {
  double before = INFINITY, surprise = 0;
  for (int index = 0; index <= stage; ++index) {
    const int node = model_.stages[index].node;
    const double accuracy = forms.accuracy(node);
    const double loss = std::min(before, accuracy_of_sums(index, forms.limbs(node))) - accuracy;
    if (std::isfinite(loss)) losses_[index] = std::clamp(loss, -2.0, kBitsOfFurtherLimb);
    if (index > 0) surprise += (losses_[index] - guess_loss(term_bits_[index])) / (stage + 4);
    before = std::isfinite(accuracy) ? accuracy : INFINITY;
  }
  measured_ = std::max(measured_, stage + 1);
  for (size_t index = measured_; index < losses_.size(); ++index)
    losses_[index] = std::max(0.0, guess_loss(term_bits_[index]) + surprise);
  plan();
}

void PrecisionPlan::note_repeat(int stages) {
  const int64_t whole_path = kCostOfRepeat * int64_t(last_ + 1);
  if (repeats_ < -64 * whole_path) target_ = std::max(target_ - kTargetStep, kLeastTarget);
  repeats_ = std::max<int64_t>(repeats_, 0) + kCostOfRepeat * stages;
  if (repeats_ > 2 * whole_path) {
    target_ = std::min(target_ + kTargetStep, kGreatestTarget);
    repeats_ = whole_path;
  }
  plan();
}

}  // namespace polyregions
