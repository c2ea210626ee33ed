// Proved bounds on the norms of Jacobians, with the same p-norm on inputs and outputs.
#pragma once

#include "arithmetic/norm.hpp"
#include "bounds/rounding.hpp"

namespace polyregions {

// In both functions, a matrix is given row by row in the model's coordinates. The norm is that on the chart,
// where column j is divided by scale[j], a power of two.

// At least the norm of every matrix whose entries have at most these magnitudes.
double norm_above(std::span<const double> magnitudes, std::span<const double> scale, Norm norm);

struct FloatMatrix {
  std::vector<double> entries, errors;  // `errors` bounds the 1-norm of each row's error
};

// True proves that the norm is at most a rational for which to_double gives `level`. It overwrites the
// matrix.
bool proves_norm_at_most(double level, FloatMatrix& matrix, std::span<const double> scale, Norm norm,
                         std::vector<double>& scratch);

// At least the length that has this size, where a size in the 2-norm is a square.
inline double length_above(const Rational& size, Norm norm) {
  const double rounded = to_double(size) * kSlack + kFloor * kFloor;
  return norm == Norm::two ? std::sqrt(rounded) : rounded;
}

}  // namespace polyregions
