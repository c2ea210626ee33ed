// The errors of a pass backwards through a circuit (kernels/circuits.inc), which all lie with its rows.
//
// At a point of the domain, row i says that the true feature is f_i = sum_j w_ij v_j + b_i, up to a defect,
// where w and b are the stored doubles. Its size is |b_i| + sum_j |w_ij| m_j, where m_j >= |v_j|. The pass
// gives f_i a coefficient n_i, which is whatever double it computed, and so needs no bound. What it sums from
// the n_i does. With N = `terms` and g = N kEpsilon, for each unit of |n_i|:
//
//  - a term of a coefficient is rounded at most five times for each column of a panel that adds to it, so the
//    coefficients of the v_j err by 2.5 g |w_ij| each, and the constant by less: that is 2.5 g times the
//    size;
//  - the sum over the inputs errs by g / 2 times |w_ij| m_j in all;
//  - adding a seed to n_i rounds it by u, times |f_i|, which is the size and the defect at most;
//  - weights that were rounded from rationals make a defect of kEpsilon times the size.
//
// So 4 g times the size, on top of any defect, covers all and the last two additions. Eliminating a variable
// is a part of such a pass, so the errors of the rows that went into a new one are its defect. So is the
// interval that a row's weights give. All other terms are not negative, and are inflated together.
#pragma once

#include "bounds/rounding.hpp"

namespace polyregions {

// Below this size, a product that underflows loses far less than kFloor, even times a magnitude or a radius.
constexpr double kLargestInCircuit = 0x1p90;

// `terms` is the number of variables and of panels together, times the repeats of a column in a panel. The
// floor keeps every magnitude zero or large, so that a size is zero only if the row is, provided that no
// weight is faint.
inline double row_error(double defect, double size, double terms) {
  if (!(size < kLargestInCircuit && terms < 0x1p30)) return kInfinity;
  return (defect + 4 * (terms + kExtraRoundings) * kEpsilon * size) * kSlack + (size > 0) * kFloor;
}

// The defect that a row takes on when a variable with this error is eliminated from it.
inline double inherited_defect(double defect, double weight, double error) {
  return (defect + std::abs(weight) * error) * (1 + 2 * kEpsilon) + kFloor;
}

// NaN becomes infinity.
inline double pass_bound(double constant, double support, double excess) {
  const double bound = constant + support + (excess * kSlack + kFloor);
  return bound < kInfinity && bound > -kInfinity ? bound : kInfinity;
}

}  // namespace polyregions
