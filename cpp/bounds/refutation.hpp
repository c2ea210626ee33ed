// Proofs that some rows cannot all be positive at one point of a box. Each exhibits a combination of the
// rows, with non-negative weights not all zero, that is nowhere positive on the box (Farkas).
#pragma once

#include "arithmetic/integer_system.hpp"
#include "bounds/rows.hpp"

namespace polyregions {

// A guess at such a combination.
struct Refutation {
  struct Share {
    int row;
    double weight;  // positive, and at most 1
  };
  std::vector<Share> shares;   // the heaviest first
  std::vector<int> cancelled;  // coordinates that should drop out of it
};

// Three checks, by increasing cost. A result of false proves nothing.
class RefutationChecker {
 public:
  using Rows = std::span<const FloatRow* const>;

  RefutationChecker(FloatBox::Bounds lower, FloatBox::Bounds upper);
  const FloatBox& box() const { return box_; }

  // Takes the weights as they are. That needs a combination that is clearly negative, and a box that is
  // bounded wherever it is level.
  bool holds_by_intervals(const Refutation& refutation, Rows rows);
  // Encloses the weights that cancel exactly. The true slopes of the rows that have a share must span at
  // most `rank` dimensions.
  bool holds_by_elimination(const Refutation& refutation, Rows rows, int rank);
  // Solves for those weights. `forms` has the true row for each share, in order.
  bool holds_exactly(const Refutation& refutation, std::span<const IntegerSystem::Row> forms);

 private:
  Combination combine(const Refutation& refutation, Rows rows);
  bool is_negative(double constant, double error, const double* kept) const;
  void invert(const Refutation& refutation, Rows rows);
  double inverse_norm(const Refutation& refutation, Rows rows);

  FloatBox::Bounds lower_, upper_;
  FloatBox box_;
  Doubles slopes_;  // of the combination
  Doubles kept_;

  std::vector<int> columns_;
  Doubles work_, defect_;

  IntegerSystem system_;
  std::vector<int> exact_rows_;
  IntegerVector weights_;
  Integer coefficient_;
};

}  // namespace polyregions
