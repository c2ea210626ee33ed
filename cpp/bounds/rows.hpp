// Rows and boxes in doubles, with error bounds that let them prove things about the true ones.
#pragma once

#include <optional>

#include "bounds/rounding.hpp"
#include "kernels/aligned.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {

// quad::one_norm, for callers that are not cloned themselves.
double norm_of(const double* entries, int width);

struct Range {
  double lower, upper;
};

// Without the form's constant, and without any error. The sides are padded with zeros.
POLYREGIONS_INLINED Range range_in_box(const double* form, int length, const double* lower,
                                       const double* upper) {
  Lanes lowest = {}, highest = {};
  for (int j = 0; j < length; j += kLanes) {
    const Lanes a = at(form + j) * at(lower + j), b = at(form + j) * at(upper + j);
    lowest += a < b ? a : b;
    highest += a > b ? a : b;
  }
  return {quad::total(lowest), quad::total(highest)};
}

// How far the computed value of a form can be from its value at a true point: per_norm * the form's 1-norm +
// fixed. Each coordinate is at most `reach` and errs by at most `blur`, and the sum has `size` products.
struct RangeError {
  RangeError(int size, double reach, double blur)
      : per_norm((blur + reach * ((size + kExtraRoundings) * kEpsilon)) * kSlack) {}

  double per_norm;
  static constexpr double fixed = kFloor;
};

// An affine form, scaled to a 1-norm of at most 1.
struct FloatRow {
  static constexpr double kNorm = 1;

  Doubles slopes;  // padded with zeros
  double constant = 0;
  // Bounds the 1-norm of the distance to a positive multiple of the true form, plus the rounding error of a
  // sum of dimension + 1 products. So a value of the row needs no further allowance for rounding.
  double error = 0;
  bool through_origin = false;  // the true constant is known to be zero

  // Takes dimension + 1 coefficients whose error has a 1-norm of at most `form_error`.
  // False if they are all zero, or too extreme to scale.
  bool assign(std::span<const double> form, double form_error);
  // False if the form is zero.
  bool assign(std::span<const Integer> form);
  void negate();
  // Whether its error is below this, apart from the roundings of its own sums.
  bool is_accurate(double accuracy, int size) const { return error < accuracy + 2 * size * kEpsilon; }

  double value_at(const double* point) const;
  // The true form's sign at a point whose coordinates are at most `reach` >= 1 in size.
  ProvedSign sign_at(const double* point, double reach) const;
};

// Whether FloatRow::sign_at proves every row positive.
bool are_positive_at(std::span<const FloatRow* const> rows, const double* point, double reach);

// A box rounded both ways. Missing sides are infinite.
struct FloatBox {
  using Bounds = std::span<const std::optional<Rational>>;
  FloatBox(Bounds lower, Bounds upper);

  // Moves a point into the true box and returns its reach, which is infinite if that is not possible.
  double pull_inside(double* point) const;
  // Whether the true form is proved to have one strict sign on the whole box.
  bool keeps_sign(const FloatRow& row) const;

  int dimension;
  Doubles inner_lower, inner_upper, outer_lower, outer_upper;  // padded with zeros
  double reach = 1;                                            // of all the finite outer sides
  bool bounded = true;
};

// A sum of rows, each times a multiplier that is not negative. Where all the rows are positive, so is the
// sum.
// Every proof from the multipliers of a linear program rests on this.
class Combination {
 public:
  // Starts from zero. The caller gives the room for the slopes, whose width is a multiple of four.
  POLYREGIONS_INLINED Combination(double* slopes, int width) : slopes(slopes), width_(width) {
    std::fill_n(slopes, width, 0);
  }

  // A row's size is at most `norm`, and `error` bounds its distance from the true row in the same norm.
  POLYREGIONS_INLINED void add(double multiplier, const double* row_slopes, double row_constant, double norm,
                               double error) {
    quad::add_multiple(slopes, multiplier, row_slopes, width_);
    constant += multiplier * row_constant;
    mass_ += multiplier * norm;
    inherited_ += multiplier * error;
    ++terms_;
  }
  POLYREGIONS_INLINED void add(double multiplier, const auto& row) {
    add(multiplier, row.slopes.data(), row.constant, row.kNorm, row.error);
  }

  // Bounds the distance from the same combination of the true rows. Each row passes on its own error. The
  // terms have sizes that sum to `mass_`, and each meets at most as many roundings as there are terms. One
  // more kEpsilon allows for multipliers that come from to_double.
  double error() const { return (inherited_ + (terms_ + 1) * kEpsilon * mass_) * kSlack + kFloor; }

  // At each point z of a box, a form is at most fixed + per_reach * max(1, |z|), in the maximum norm.
  struct Bound {
    double fixed, per_reach;

    double at(double reach) const { return sum_above(fixed, per_reach * reach); }
  };
  // For the true combination, if the norm is the 1-norm. The box's sides are padded with zeros, and those
  // that are finite are at most `reach`. If Ball::take_share has taken from the slopes, `share` is what it
  // returned.
  Bound upper_on_box(const double* lower, const double* upper, double reach, double share) const;

  double* slopes;
  double constant = 0;

 private:
  int width_, terms_ = 0;
  double mass_ = 0, inherited_ = 0;
};

}  // namespace polyregions
