// Sets that hold the Jacobians of some forms in every region of a cell.
#pragma once

#include "bounds/norms.hpp"
#include "kernels/aligned.hpp"

namespace polyregions {

// The columns fall into groups, which cut the entries into blocks M[g]. In each region there are matrices
// U[g] of norm at most 1, the same for all the sets of a cell, such that the Jacobian is the sum of
// M[g] U[g], plus an error. Row j of that has a norm of at most errors[j].
//
// The first group is the chart's coordinates, where U is the identity. Each stage adds a group for its open
// units. So the norm of a row of entries, times the U's, is at most its 1-norm, which sizes[j] bounds. Where
// a size is zero, so is the row and its error.
class JacobianSet {
 public:
  // What the sets of one cell share.
  struct Groups {
    Norm norm;
    std::vector<int> ends;  // the column after the last of each group
  };

  // A matrix whose norm gave a bound. It shows which rows and columns that bound owes most to.
  struct Stack {
    std::vector<double> entries;
    int length = 0;
    std::vector<int> columns;  // for each row, the one that its unit was given
  };

  // A unit's output is this multiple of a feature. The slope may have been rounded.
  struct Choice {
    int feature;
    double slope;
  };

  // All zero. The rows are padded.
  void reset(int rows, int columns);
  double* operator[](int row) { return entries.data() + size_t(row) * length; }
  const double* operator[](int row) const { return entries.data() + size_t(row) * length; }

  // Takes a form in the model's coordinates, with coefficients `stride` apart, and this error in the 1-norm.
  void load(int row, const double* form, size_t stride, double error, std::span<const double> scale);
  // Call it once a map with so many terms in a row has been applied to another set's entries, and its
  // magnitudes to the sizes and errors.
  void finish_sum(int terms, const JacobianSet* addend);
  // Becomes the outputs of units, each of which makes one of its choices in each region. Each unit with
  // several gets a new column. Any stretches from 2^-30 to 2^30 give a true bound.
  void pass_units(const JacobianSet& features, std::span<const std::vector<Choice>> units,
                  const double* stretches, Groups& groups, Stack& stack);

  // At least the norm of these rows in every region. Never NaN.
  double norm_above(std::span<const int> rows, const Groups& groups, Stack& stack) const;

  int length = 0;
  Doubles entries, sizes, errors;
};

}  // namespace polyregions
