// The exact maximum of a form on a cell of a box with many dimensions, with little exact arithmetic.
#pragma once

#include "bounds/rows.hpp"
#include "cells/cells.hpp"
#include "simplex/float_simplex.hpp"

namespace polyregions {

struct Peak {
  Rational value;
  IntegerVector point;  // homogeneous
};

// Where a form is greatest, all coordinates are at a side of the box, except one for each tight cut. The
// simplex method guesses which. Exact forms are then needed only on that face of the box, and floats prove
// that the form falls in every direction that leaves the face.
class PeakFinder {
 public:
  explicit PeakFinder(Features& features);

  // Of a test, or of its negative, on the closure of the top cell. Nothing if the guess is not proved, as
  // when the peak is not the only one, or if the domain is no bounded box.
  std::optional<Peak> find(const Cut& objective, const Cells& cells);

 private:
  bool guess();
  BoxFace guessed_face() const;
  bool holds(std::span<const Rational> free_coordinates) const;
  bool sides_are_best(std::span<const Rational> multipliers);

  Features& features_;
  const Domain& domain_;
  const int dimension_;
  const FloatBox box_;
  Integer grid_ = 1;  // the sides' common denominator

  std::vector<Cut> cuts_;
  FloatRow objective_;
  std::vector<FloatRow> rows_;
  Tableau tableau_;
  FloatSimplex simplex_;
  std::vector<int> tight_, free_;  // cuts and coordinates, as many of each
  std::vector<char> is_upper_;     // for the other coordinates
  Doubles form_, slopes_;
};

}  // namespace polyregions
