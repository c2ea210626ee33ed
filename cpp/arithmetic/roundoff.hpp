// The constants that every floating-point error bound shares. Kernels include this, so it has no code.
// The bounds themselves are derived in cpp/bounds; tools/check_includes.py lists the few other places.
//
// Throughout, u = 2^-53 is the unit roundoff. A sum of m products, in any order and fused or not, errs by
// at most gamma(m) = m u / (1 - m u) times the sum of their magnitudes (Higham 2002, section 3.1), which is
// below m * kEpsilon.
//
// A bound is only ever used as `value > bound`, and grows with the magnitudes of the coefficients. So after
// an overflow it is an infinity or a NaN, which proves nothing, and the question moves on to exact
// arithmetic.
#pragma once

namespace polyregions {

constexpr double kInfinity = __builtin_huge_val();
constexpr double kUnitRoundoff = 0x1p-53;

// 2u: one rounding with room to spare, or one conversion from a rational.
constexpr double kEpsilon = 0x1p-52;

// Bounds are themselves computed in floats, from non-negative terms. This factor covers 2^28 such roundings.
constexpr double kSlack = 1 + 0x1p-24;

// Underflow errs by up to 2^-1075 whatever the operands. We cover that by adding kFloor to the error of
// every number that is not exactly zero. It is so large that a product of two such errors cannot underflow.
// A RunningSum passes on such a product, so its errors may be as small as kFloor squared.
constexpr double kFloor = 0x1p-400;

// The same for numbers of several limbs, whose errors are never multiplied together.
constexpr double kDeepFloor = 0x1p-900;

// (n + kExtraRoundings) * kEpsilon covers a dot product of n terms, a subtraction before it, and the amount
// by which a normalised vector can miss length 1.
constexpr int kExtraRoundings = 4;

}  // namespace polyregions
