// Proved bounds on single numbers and sums. arithmetic/roundoff.hpp states the model of rounding.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "arithmetic/rational.hpp"
#include "arithmetic/roundoff.hpp"

namespace polyregions {

// What floats can prove of a sign. They never prove a zero. A sign that is an `int` is always exact.
enum class ProvedSign { negative = -1, unknown = 0, positive = 1 };

// The sign of all numbers within `bound` of `value`. Unknown if either is NaN.
inline ProvedSign proved_sign(double value, double bound) {
  return ProvedSign((value > bound) - (-value > bound));
}

// Whether a magnitude is so far from overflow that the product of two such is finite. False for NaN.
inline bool is_far_from_overflow(double size) { return size < 1 / kFloor; }
// Whether it is as far from underflow too, so that every rounding is relative.
inline bool is_moderate(double size) { return size > kFloor && is_far_from_overflow(size); }
// Whether a number is so small that its product with an error bound could underflow.
inline bool is_faint(double value) { return value != 0 && value < kFloor && value > -kFloor; }

// Takes a bound that was computed in floats from non-negative terms, and covers its own roundings.
inline double inflated(double bound) { return bound * kSlack; }

// At least a + b, even if either is itself the result of one rounding. That rounding and those of the two
// additions here are each at most u (|a| + |b|).
inline double sum_above(double a, double b) { return a + b + 2 * kEpsilon * (std::abs(a) + std::abs(b)); }

// At most every rational for which to_double gives `rounded`. The conversion errs by kEpsilon of the number
// or by an underflow, and the subtraction by less.
inline double below_converted(double rounded) {
  return std::min(rounded, DBL_MAX) - (2 * kEpsilon * std::min(std::abs(rounded), DBL_MAX) + DBL_MIN);
}

// The nearest double to a rational in the direction of `side`, which is either infinity.
inline double round_towards(const Rational& value, double side) {
  double rounded = std::clamp(to_double(value), -DBL_MAX, DBL_MAX);
  while (rounded != side && (side > 0 ? rounded < value : rounded > value))
    rounded = std::nextafter(rounded, side);
  return rounded;
}

// Subtracts a level from the constant of a form that has this error, and returns the new error. The level may
// come from to_double, which adds kEpsilon of it. The subtraction adds less than kEpsilon of its result.
inline double subtract_level(double& constant, double error, double level) {
  constant -= level;
  return (error + kEpsilon * (std::abs(level) + std::abs(constant)) + kFloor) * kSlack;
}

// A sum of products, such as a dot product, that keeps a bound on its error as it grows. The m products round
// by less than m kEpsilon times the sum of their magnitudes, and kDeepFloor covers underflow.
class ProvedSum {
 public:
  void add_product(double a, double b) {
    value_ += a * b;
    magnitude_ += std::abs(a * b);
    ++terms_;
  }
  // For what the products inherit from factors that are not exact.
  void add_error(double error) { inherited_ += error; }

  double value() const { return value_; }
  double error() const { return (inherited_ + double(terms_) * kEpsilon * magnitude_) * kSlack + kDeepFloor; }

 private:
  double value_ = 0, magnitude_ = 0, inherited_ = 0;
  size_t terms_ = 0;
};

}  // namespace polyregions
