// The errors of a network's forms, in the 1-norm. Sums of whole layers are derived in kernels/limbs.inc.
#pragma once

#include "bounds/rounding.hpp"
#include "kernels/kernels.hpp"

namespace polyregions {

// Only a form that is zero may have no error.
constexpr double kErrorOfExactForm = kDeepFloor;

// Of the difference of two forms, whose computed coefficients have the 1-norm `magnitude`. Each is rounded
// once.
inline double difference_error(double first_error, double second_error, double magnitude) {
  return (first_error + second_error + kEpsilon * magnitude) * kSlack;
}

// A RunningSum is its start plus m products weight * (slope * feature). Each term meets at most m + 2
// roundings and two conversions from rationals, which is (m + 6) u to first order.
struct RunningSumError {
  explicit RunningSumError(int products) : roundoff((products + 8) * kUnitRoundoff) {}

  // What the start adds. It needs a floor even where it is zero if a weight is faint, since the error that
  // such a weight passes on could itself underflow.
  double of_start(double error, double magnitude, bool has_faint_weight) const {
    return (error + roundoff * magnitude + (has_faint_weight || magnitude != 0 ? kFloor : 0)) * kSlack;
  }
  // What a unit adds for a weight of magnitude 1: the error that it inherits from its feature, and its term's
  // share of all the roundings. Kernels::emit computes the same for many units at once.
  double of_unit(double slope, double error, double magnitude) const {
    return (std::abs(slope) * (error + roundoff * magnitude) + kFloor) * kSlack;
  }

  double roundoff;
};

inline double& limb_at(const LimbTable& table, int limb, size_t c, int form) {
  return limb == 0 ? table.leading[c * table.width + form]
                   : table.trailing[(1 + size_t(limb - 1) * table.size + c) * table.width + form];
}

// Sets the errors of a form whose coefficients are the leading limbs of the true ones. Each limb holds 53
// bits, so k of them miss a number by less than 2^(1 - 53 k) of its size. A NaN reaches the errors in any
// case.
inline void bound_truncation(const LimbTable& table, int form, bool is_exact) {
  double magnitude = 0, trailing = 0;
  for (int c = 0; c < table.size; ++c) {
    magnitude += std::abs(limb_at(table, 0, c, form));
    for (int limb = 1; limb < table.limbs; ++limb) trailing += std::abs(limb_at(table, limb, c, form));
  }
  const double error =
      (is_exact ? 0 * magnitude : std::ldexp(magnitude, 1 - 53 * table.limbs)) * kSlack + kDeepFloor;
  if (table.limbs > 1) table.trailing[form] = error;
  table.leading[size_t(table.size) * table.width + form] = (error + trailing + kFloor) * kSlack;
}

// Whether floats prove that a form is no multiple of another, whose largest entry is at `pivot`.
//
// Keep only the entries c and p, and write g x h for g[c] h[p] - g[p] h[c]. Let g and h be within e and f, in
// the 1-norm, of multiples of one u whose larger entry is 1, so that |g x u| <= e and |h x u| <= f. Since
// (g x h) u = (g x u) h - (h x u) g, we have |g x h| <= e H + f |g|, where H is the largest entry of h. The
// three roundings add 2 kEpsilon |g| H, and kDeepFloor covers underflow.
inline bool surely_no_multiple(std::span<const double> form, double error, std::span<const double> other,
                               double other_error, size_t pivot) {
  const double height = std::abs(other[pivot]);
  double magnitude = 0, largest = 0;
  for (size_t c = 0; c < form.size(); ++c) {
    magnitude += std::abs(form[c]);
    largest = std::max(largest, std::abs(form[c] * other[pivot] - form[pivot] * other[c]));
  }
  const double bound = error * height + magnitude * (other_error + 2 * kEpsilon * height);
  return largest > bound * kSlack + kDeepFloor && std::isfinite(largest);
}

}  // namespace polyregions
