// Which unit a branch forks on.
//
// A unit's chord adds its coefficient times its height above the kink to the bound (Bunel and others 2020).
// That is its promise. Its score is the promise times the share of its promises that its forks have kept.
#include <algorithm>

#include "branching/brancher.hpp"

namespace polyregions {
namespace {

// The share that is assumed of an untried unit, by whether its coefficient is positive. Hope gets it tried.
constexpr float kHope[2] = {0.01f, 1.3f};
constexpr float kKeepRecord = 0.95f, kLeastShare = 0.01f;
constexpr double kWeightOfEarlyNegative = 0.1;

float height_of(const PlanView::Unit& unit) { return float(-unit.lower * unit.chord); }

}  // namespace

// A fork is as good as the geometric mean of its children's gains, and nothing is gained beyond closing one.
void Brancher::record_gain(const Branch& parent, double off, double on) {
  const double promise = std::abs(parent.promise), most = std::max<double>(parent.excess, promise);
  const auto gain = [&](double bound) {
    return std::clamp(parent.estimate - bound, kLeastShare * promise, most);
  };
  const double both = std::sqrt(gain(off) * gain(on));
  if (promise == 0 || !std::isfinite(both)) return;
  ForkRecord& record = tools_.records[unit_of(parent.fork)][parent.promise > 0];
  record = {kKeepRecord * record.gained + float(both), kKeepRecord * record.promised + float(promise)};
}

Batched<float> Brancher::choose_forks(std::span<Branch> branches) {
  Batched<float> slacks = {}, best_scores;
  Batched<int> best_slots;
  std::ranges::fill(best_scores.at, -1), std::ranges::fill(best_slots.at, -1);
  for (int slot = 0; slot < slots(); ++slot) {
    if (unit_of(slot) < 0) continue;
    const UnitLanes& unit = batch_.unit(slot);
    const float height = height_of(plan_.units()[slot]);
    const ForkRecord negative = tools_.records[unit_of(slot)][0], positive = tools_.records[unit_of(slot)][1];
    for (int lane = 0; lane < kBatch; ++lane) {
      const bool is_open = unit.side.at[lane] == 0, is_positive = unit.coefficient.at[lane] > 0;
      const float promise = std::abs(unit.coefficient.at[lane]) * height;
      const float gained =
          is_positive ? positive.gained + kHope[1] * promise : negative.gained + kHope[0] * promise;
      const float kept = promise * gained / ((is_positive ? positive.promised : negative.promised) + promise);
      const float score = !is_open ? -1 : kept > 0 ? kept : 0;
      slacks.at[lane] += is_open && is_positive ? promise : 0;
      best_slots.at[lane] = score > best_scores.at[lane] ? slot : best_slots.at[lane];
      best_scores.at[lane] = std::max(best_scores.at[lane], score);
    }
  }
  for (size_t lane = 0; lane < branches.size(); ++lane) {
    Branch& branch = branches[lane];
    if (branch.choices.empty() || (branch.fork = best_slots.at[lane]) < 0) continue;
    const float coefficient = batch_.unit(branch.fork).coefficient.at[lane],
                slope = branch.choices[branch.fork];
    branch.promise = coefficient * height_of(plan_.units()[branch.fork]);
    // With these multipliers, a child starts from a bound that is no worse.
    branch.starts[0] = std::max(-coefficient, 0.0f) * slope;
    branch.starts[1] = std::max(-coefficient, 0.0f) * (1 - slope);
  }
  return slacks;
}

// Of the first level that has an open unit, unless it is the only one.
void Brancher::choose_early_unit(int lane) {
  early_unit_.reset();
  int first_level = -1;
  double most = -1;
  for (int slot = slots(); slot-- > 0;) {
    if (batch_.unit(slot).side.at[lane] != 0) continue;
    const int level = circuit_.level_of(plan_.units()[slot].variable);
    if (first_level >= 0 && level != first_level) return;
    first_level = level;
    const double coefficient = batch_.unit(slot).coefficient.at[lane];
    const double score =
        height_of(plan_.units()[slot]) * std::max(coefficient, -kWeightOfEarlyNegative * coefficient);
    if (score > most) most = score, early_unit_ = unit_of(slot);
  }
  early_unit_.reset();
}

}  // namespace polyregions
