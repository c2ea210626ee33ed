// Proved bounds on the norms of Jacobians, with the same p-norm on inputs and outputs.
#pragma once

#include "arithmetic/norm.hpp"
#include "bounds/rounding.hpp"

namespace polyregions {

// Rows of doubles, each `stride` after the one before.
struct MatrixView {
  const double* entries;
  int rows, columns;
  size_t stride;
};

// At least the norm, even if each entry has been rounded, and never NaN. A 2-norm comes within about
// `tolerance` of the truth, unless that would take more than `work` products.
double norm_above(MatrixView matrix, Norm norm, double tolerance, double work);

// At least the norm of a matrix, from the sums of the rounded magnitudes in its rows and columns. Never NaN.
double norm_from_sums(std::span<const double> by_row, std::span<const double> by_column, Norm norm);

// The same for a matrix whose entries were each added up from at most `terms` rounded numbers, given bounds
// on its norm as it stands, and on that of the sums of their magnitudes.
inline double norm_before_adding(double norm, double of_magnitudes, int terms) {
  return (norm + (terms + 1) * kEpsilon * of_magnitudes) * kSlack;
}

// At least the product of two bounds, each of which may have been rounded.
inline double product_above(double a, double b) { return (a + kFloor) * (b + kFloor) * kSlack; }

// In the next two functions, a matrix is given row by row in the model's coordinates. The norm is that on the
// chart, where column j is divided by scale[j], a power of two.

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
