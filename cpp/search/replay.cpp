#include "search/replay.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/interrupt.hpp"
#include "cells/pattern_cuts.hpp"

namespace polyregions {

// Keep only the entries c and p, and write g x h for g[c] h[p] - g[p] h[c]. Let g and h be within e and f, in
// the 1-norm, of multiples of one u whose larger entry is 1, so that |g x u| <= e and |h x u| <= f. Since
// (g x h) u = (g x u) h - (h x u) g, we have |g x h| <= e H + f |g|, where H is the largest entry of h. The
// three roundings add 2 kEpsilon |g| H, and kDeepFloor covers underflow.
bool surely_no_multiple(std::span<const double> form, double error, std::span<const double> wall,
                        double wall_error, size_t pivot) {
  const double height = std::abs(wall[pivot]);
  double magnitude = 0, largest = 0;
  for (size_t c = 0; c < form.size(); ++c) {
    magnitude += std::abs(form[c]);
    largest = std::max(largest, std::abs(form[c] * wall[pivot] - form[pivot] * wall[c]));
  }
  const double bound = error * height + magnitude * (wall_error + 2 * kEpsilon * height);
  return largest > bound * kSlack + kDeepFloor && std::isfinite(largest);
}

Replay::Replay(const Problem& problem)
    : features_(problem, true),
      model_(problem.model),
      none_open_(model_.units() / 8 + 1),
      wall_(model_.size()),
      form_(model_.size()) {}

void Replay::finish(int stage) {
  if (stage + 1 == int(model_.stages.size())) return;
  known_ = stage + 1;
  poll_interrupt();
  features_.finish(stage, features_.begin(stage, none_open_.data()));
  known_ = stage + 2;
}

Features& Replay::enter(std::span<const State> states) {
  for (int index = 0; index < int(model_.stages.size()); ++index) {
    const Stage& stage = model_.stages[index];
    const auto wanted = states.subspan(stage.first_unit, stage.units);
    if (index + 1 < known_ && std::equal(wanted.begin(), wanted.end(), features_.states(index))) continue;
    std::ranges::copy(wanted, features_.states(index));
    finish(index);
  }
  return features_;
}

// The network is continuous, so a test that is not zero all along the facet has the same sign just beyond it.
// Any other test is a multiple of the wall. Among the features that tie so, the steepest wins.
Features& Replay::cross(const Cut& facet) {
  facet_ = facet;
  wall_error_ = features_.load(facet.test, wall_.data());
  pivot_ = std::ranges::max_element(wall_, {}, [](double x) { return std::abs(x); }) - wall_.begin();
  exact_wall_.clear();

  for (int index = 0; index < int(model_.stages.size()); ++index) {
    const Stage& stage = model_.stages[index];
    for (int unit = 0; unit < stage.units; ++unit) {
      State state = features_.states(index)[unit];
      if (stage.kind == StageKind::hinge) {
        if (const int sign = sign_beyond({index, unit}); sign != 0) state = sign > 0;
      }
      for (State rival = 0; stage.kind == StageKind::max && rival < stage.rank; ++rival) {
        if (rival == state) continue;
        const Cut cut = winning_cut(model_, index, unit, rival, state);
        if (sign_beyond(cut.test) == (cut.positive ? 1 : -1)) state = rival;
      }
      // The later stages leave the path at once, in case the next unit is interrupted.
      if (std::exchange(features_.states(index)[unit], state) != state) known_ = index + 1;
    }
    if (known_ == index + 1) finish(index);
  }
  return features_;
}

// 0 unless the test is a multiple of the wall; then 1 if it is positive beyond the wall, and otherwise -1.
int Replay::sign_beyond(const Test& test) {
  const int wall_sign = facet_.positive ? -1 : 1;
  if (test == facet_.test) return wall_sign;
  const double error = features_.load(test, form_.data());
  if (error == 0) return -1;
  if (surely_no_multiple(form_, error, wall_, wall_error_, pivot_)) return 0;

  if (exact_wall_.empty()) {
    const auto form = features_.exact().form(facet_.test);
    exact_wall_.assign(form.begin(), form.end());
  }
  const size_t pivot = std::ranges::find_if(exact_wall_, [](const Integer& entry) { return entry != 0; }) -
                       exact_wall_.begin();
  const auto form = features_.exact().form(test);
  for (size_t c = 0; c < form.size(); ++c) {
    if (form[c] * exact_wall_[pivot] != form[pivot] * exact_wall_[c]) return 0;
  }
  return sgn(form[pivot]) == wall_sign * sgn(exact_wall_[pivot]) ? 1 : -1;
}

}  // namespace polyregions
