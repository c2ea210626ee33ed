// Floating-point vertices and constraints, with proved bounds. Their records are described in kernels.hpp.
#pragma once

#include <cmath>
#include <numeric>

#include "bounds/rounding.hpp"
#include "kernels/kernels.hpp"

namespace polyregions {

// Let the form h have 1-norm `magnitude` and lie within `error` of the true h*. Let the vertex x have length
// 1 and lie within r of the true x*. Then
//   |fl(h x) - h* x*| <= rounding |h| + |(h - h*) x| + |h* (x - x*)|
//                     <= error + (magnitude + error) (rounding + r).
struct ValueErrorBound {
  ValueErrorBound(double magnitude, double error, int size)
      : per_radius((magnitude + error) * kSlack),
        fixed(error * kSlack + per_radius * (size + kExtraRoundings) * kEpsilon) {}

  double at(double radius) const { return fixed + per_radius * radius; }

  double per_radius, fixed;
};

// The same for the difference of the values of any two among some forms, and zero. It errs by the sum of
// their errors, and one more rounding.
class DifferenceErrorBound {
 public:
  void add(double magnitude, double error) {
    magnitude_ = std::max(magnitude_, greatest_magnitude_ + magnitude);
    error_ = std::max(error_, greatest_error_ + error);
    greatest_magnitude_ = std::max(greatest_magnitude_, magnitude);
    greatest_error_ = std::max(greatest_error_, error);
    if (!is_far_from_overflow(magnitude + error)) magnitude_ = error_ = kInfinity;
  }
  double magnitude() const { return magnitude_; }
  ValueErrorBound for_size(int size) const { return {magnitude_, error_, size + 1}; }

 private:
  double magnitude_ = 0, error_ = 0, greatest_magnitude_ = 0, greatest_error_ = 0;
};

// Only for the walk without proofs, which takes a value this small beside its form for zero.
constexpr double kUncertifiedTolerance = 0x1p-46;

struct Evaluation {
  double value;
  double magnitude;  // the form's 1-norm
  ProvedSign sign;
};

inline Evaluation evaluate(std::span<const double> form, double error, const double* vertex) {
  double value = 0, magnitude = 0;
  for (size_t c = 0; c < form.size(); ++c) {
    value += form[c] * vertex[kCoordinates + c];
    magnitude += std::abs(form[c]);
  }
  const double bound = ValueErrorBound(magnitude, error, int(form.size())).at(vertex[kRadius]);
  return {value, magnitude, proved_sign(value, bound)};
}

// Whether the true vertex is no ray, with room to spare for dividing by its weight.
inline bool is_surely_finite(const double* vertex, int dimension) {
  return vertex[kCoordinates + dimension] > 2 * vertex[kRadius] + kFloor;
}

// Bounds the 2-norm of the error of the position z = x * (1 / w) of a vertex (x, w), given that `extent` is
// at least sqrt(1 + |z|^2). A multiple (x*, w*) of the true vertex is within the radius r of (x, w), so
//   |z - x* / w*| = |z (w* - w) - (x* - x)| / w* <= r sqrt(1 + |z|^2) / (w - r).
// The quotient takes two roundings.
inline double position_error(double radius, double weight, double extent) {
  return weight > radius ? (radius / (weight - radius) + 2 * kEpsilon) * extent * kSlack : kInfinity;
}

// Writes the step between two positions, or with no `from` a ray, scaled to a 1-norm of 1. Returns its error,
// given the sum of theirs. The subtraction and the division each round once.
inline double write_unit_step(const double* from, const double* to, double error, int dimension,
                              double* step) {
  double size = 0;
  for (int c = 0; c < dimension; ++c) size += std::abs(step[c] = to[c] - (from ? from[c] : 0));
  for (int c = 0; c < dimension; ++c) step[c] /= size;
  return error / size + kEpsilon;
}

inline double power(double base, int exponent) { return exponent > 0 ? base * power(base, exponent - 1) : 1; }

// The error of a Determinant<double> of d rows that are at most `length` long and err by at most `error`. A
// determinant is linear in each row, and at most the product of their lengths (Hadamard). The terms of its
// expansion sum in magnitude to at most d^(d/2) times that product, so `roundoff` covers their roundings and
// one more of each entry. Adding kEpsilon keeps the bound far above any underflow.
struct DeterminantError {
  explicit DeterminantError(int d) : d(d), roundoff((d + 1) * std::pow(d, d / 2.0) * kEpsilon) {}

  double operator()(double length, double error) const {
    error += kEpsilon + roundoff * length;
    return d * error * power(length + error, d - 1) * kSlack;
  }

  int d;
  double roundoff;
};

// Writes the direction of a non-zero vector with length 1, and returns a bound on the 2-norm of the error.
double round_direction(std::span<const Integer> exact, double* direction);

// Writes a constraint record for `scale` times a form with this error.
inline void scale_constraint(const double* form, double error, int size, double scale, double* record) {
  for (int c = 0; c < size; ++c) record[kCoefficients + c] = scale * form[c];
  record[kError] = scale * error * kSlack + kEpsilon;
}

// A scale that gives the true form a 2-norm of at most 1, or 0 if the form is too poorly known to be of use.
inline double constraint_scale(const double* form, double error, int size) {
  const double norm = std::sqrt(std::inner_product(form, form + size, form, 0.0));
  // Within this range, the squares that matter neither overflow nor underflow.
  if (!(norm > 0x1p-380 && norm < 0x1p500 && error < 0x1p-16 * norm)) return 0;
  return 1 / ((norm + error) * kSlack);
}

// Improves the guess for a vertex between two others, if they are closer together than its radius. At the far
// end of a long cell, all the vertices lie in nearly one direction, and interpolation cannot tell them apart.
void place_on_short_edge(const double* from, const double* to, int size, double* record);

// Solves for a vertex from its d constraints. This is slower than Kernels::interpolate, but its radius rests
// on the norm of their inverse, which can be far smaller than their volume suggests.
class VertexSolver {
 public:
  // `record` holds a guess and its radius. On success all its fields are set, with the better of the two
  // points.
  bool solve(std::span<const double* const> constraints, double* record);
  // Keeps the d constraints that seem the most independent, the `required` first ones among them. False if
  // there are not so many.
  bool choose_independent(std::vector<const double*>& constraints, size_t size, size_t required = 0);

 private:
  std::vector<double> matrix_, factors_, inverse_, point_;
};

}  // namespace polyregions
