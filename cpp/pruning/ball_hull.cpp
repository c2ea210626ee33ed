#include "pruning/ball_hull.hpp"

#include <cmath>

#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

constexpr int kSweeps = 24, kThoroughSweeps = 2000;
// These only guide the search for multipliers.
constexpr double kOverRelaxation = 1.5, kPartTolerance = 0x1p-40, kClearlyOutside = 1 + 0x1p-24;

POLYREGIONS_CLONED double product_of(const double* a, const double* b, int width) {
  return quad::dot(a, b, width);
}

POLYREGIONS_CLONED double square_in_chart(const double* slopes, const Ball& ball, int width) {
  Lanes sum = {};
  for (int j = 0; j < width; j += kLanes) {
    const Lanes slope = at(slopes + j) * at(&ball.inverse_scale[j]);
    sum += slope * slope;
  }
  return quad::total(sum);
}

// Adds to the pull, which is in the chart, and writes the model's steps that follow it as far as the box
// allows. Returns their squared length.
POLYREGIONS_CLONED double add_pull(double factor, const double* slopes, const Ball& ball, int width,
                                   double* pull, double* steps) {
  Lanes square = {};
  for (int j = 0; j < width; j += kLanes) {
    const Lanes inverse = at(&ball.inverse_scale[j]), most = at(&ball.room_above[j]),
                least = -at(&ball.room_below[j]);
    Lanes step = at(pull + j) += factor * at(slopes + j) * inverse;
    step = step > most ? most : step < least ? least : step;
    at(steps + j) = step * inverse;
    square += step * step;
  }
  return quad::total(square);
}

}  // namespace

BallHull::BallHull(const Model& model, Ball& ball, const bool& is_thorough)
    : ProgramHull(model, false),
      ball_(ball),
      is_thorough_(is_thorough),
      scratch_(quad::padded(2 * dimension_ + 1)) {}

bool BallHull::fit(Features& features, Cells& cells) {
  load_cell(features, cells);
  ball_.narrow(lower_, upper_);
  reach = 1;
  for (int j = 0; j < dimension_; ++j) reach = std::max({reach, std::abs(lower_[j]), std::abs(upper_[j])});
  if (!is_far_from_overflow(reach + ball_.radius())) return false;
  const bool holds_domain = ball_.norm() == Norm::infinity && lower_ == domain_box_.outer_lower &&
                            upper_ == domain_box_.outer_upper;
  empty = !holds_domain && row_count_ > domain_row_count_ && rows_miss_ball();
  return true;
}

double BallHull::upper_on_ball(const double* form, double sign) {
  for (size_t j = 0; j < form_.size(); ++j) scratch_[j] = sign * form[j];
  const double share = take_share(scratch_.data());
  return sum_above(share, ProgramHull::range(scratch_.data()).upper);
}

Range BallHull::range(const double* form) {
  if (ball_.norm() == Norm::infinity) return ProgramHull::range(form);
  return {-upper_on_ball(form, -1), upper_on_ball(form, 1)};
}

// The form is below a level if the rows miss the ball once "form >= level" is one of them.
double BallHull::upper(const double* form, double enough) {
  if (ball_.norm() == Norm::infinity) return ProgramHull::upper(form, enough);
  const double on_ball = upper_on_ball(form, 1), level = enough - 0x1p-10 * std::abs(enough);
  if (on_ball < enough || row_count_ == 0 || !std::isfinite(level)) return on_ball;
  std::copy_n(form, size, form_.begin());
  const double error = subtract_level(form_[dimension_], 0, level);
  if (!spare_row().assign(std::span(form_).first(size), error)) return on_ball;
  ++row_count_;
  const bool is_below = rows_miss_ball();
  --row_count_;
  return is_below ? level : on_ball;
}

bool BallHull::rows_miss_ball() {
  multipliers_.assign(row_count_, 0);
  at_centre_.clear();
  for (int i = 0; i < row_count_; ++i) at_centre_.push_back(rows_[i].value_at(ball_.centre.data()));
  if (!(ball_.norm() == Norm::two ? guess_by_ascent() : guess_by_simplex())) return false;
  std::ranges::fill(form_, 0);
  return bound_by_multipliers(form_.data()).at(reach) < 0;
}

// Finds the nearest point of the cube in the 1-norm, or that the rows have none.
bool BallHull::guess_by_simplex() {
  const int n = dimension_;
  costs_.resize(2 * n);
  steps_.assign(2 * n, 0);
  const double largest = std::ranges::max(ball_.scale);
  for (int j = 0; j < n; ++j) {
    scratch_[j] = std::max(0.0, upper_[j] - ball_.centre[j]);
    scratch_[n + j] = std::max(0.0, ball_.centre[j] - lower_[j]);
    costs_[j] = costs_[n + j] = ball_.scale[j] / largest;
  }
  parts_.reset(2 * n, steps_.data(), scratch_.data());
  for (int i = 0; i < row_count_; ++i) {
    for (int j = 0; j < n; ++j) scratch_[n + j] = -(scratch_[j] = rows_[i].slopes[j]);
    parts_.add_row(scratch_.data(), at_centre_[i], 0);
  }
  const FloatSimplex::Outcome outcome = simplex_.minimize(parts_, costs_, kPartTolerance);
  if (outcome == FloatSimplex::Outcome::infeasible &&
      parts_.read_refutation(simplex_.culprit(), refutation_)) {
    for (const auto& [row, weight] : refutation_.shares) multipliers_[row] = weight;
    return true;
  }
  for (int j = 0; j < 2 * n; ++j) {
    const int row = parts_.nonbasic(j).id - 2 * n;
    if (row >= 0 && parts_.costs()[j] > 0) multipliers_[row] = parts_.costs()[j];
  }
  return outcome == FloatSimplex::Outcome::feasible && ball_.norm() == Norm::one;
}

// Climbs the dual of the nearest point in the 2-norm, one multiplier at a time (Hildreth 1957), until its
// value shows that the rows miss the ball, or the point is well inside both.
bool BallHull::guess_by_ascent() {
  const int width = quad::padded(dimension_);
  pull_.assign(width, 0);
  steps_.assign(width, 0);
  curvatures_.clear();
  for (int i = 0; i < row_count_; ++i)
    curvatures_.push_back(square_in_chart(rows_[i].slopes.data(), ball_, width));
  const double radius = ball_.radius();
  double square = 0;
  for (int sweep = 0; sweep < (is_thorough_ ? kThoroughSweeps : kSweeps); ++sweep) {
    poll_interrupt_now_and_then();
    double travel = 0;
    for (int i = row_count_; i-- > 0;) {
      const double* slopes = rows_[i].slopes.data();
      const double value = at_centre_[i] + product_of(slopes, steps_.data(), width);
      const double change = std::max(-multipliers_[i], -kOverRelaxation * value / curvatures_[i]);
      if (change == 0 || !std::isfinite(change)) continue;
      multipliers_[i] += change;
      square = add_pull(change, slopes, ball_, width, pull_.data(), steps_.data());
      travel += std::abs(change) * std::sqrt(curvatures_[i]);
    }
    double dual = square / 2;
    for (int i = 0; i < row_count_; ++i) {
      if (multipliers_[i] > 0)
        dual -= multipliers_[i] * (at_centre_[i] + product_of(rows_[i].slopes.data(), steps_.data(), width));
    }
    if (dual > radius * radius / 2 * kClearlyOutside) return true;
    if (std::sqrt(square) + (is_thorough_ ? 4096 : 4) * travel < radius) return false;
  }
  return true;
}

}  // namespace polyregions
