#pragma once

#include "arithmetic/determinant.hpp"
#include "cells/vertex_cells.hpp"
#include "measures/fixed_point.hpp"

namespace polyregions {

// The vertices of a cell to about 100 bits, by Cramer's rule in fixed point. The constraints are truncated
// from the exact ones and put in an order of their own, so every bit depends on the cell alone: not on how
// the walk reached it, nor on any float.
class FixedVertices {
 public:
  explicit FixedVertices(const Model& model);

  // All that follows concerns the top cell, which has no line.
  void start(VertexCells& cells);
  // Puts vertices in an order that depends on the cell alone. It is also the quickest one to place them in.
  void sort(std::vector<int>& vertices);
  // False if its first d constraints fix the vertex poorly, or it lies far beyond 2^exponent(axis).
  bool place(int vertex);

  // For a vertex that was placed: its coordinate as a share of 2^exponent(axis), at most 3/2 in magnitude,
  // and a bound on the error of each, in units.
  Fixed coordinate(int vertex, int axis) const { return coordinates_[size_t(vertex) * dimension_ + axis]; }
  double error(int vertex) const { return errors_[vertex]; }
  int exponent(int axis) const { return exponents_[axis]; }

 private:
  void rank_constraints();
  void round_constraint(const Facet& facet, Fixed* row);
  const Word* ranks_at(int vertex) const { return &ranks_[size_t(vertex) * cell_->words()]; }
  void expand_constraints(int vertex);
  double solve(int vertex);

  const int dimension_;
  std::vector<int> exponents_;
  const Polytope* cell_ = nullptr;
  Geometry* geometry_ = nullptr;

  std::vector<Fixed> rows_;  // for each slot, with a 1-norm of at most 1
  std::vector<int> order_;   // the slots in use; a position here is a rank. Empty until it is needed.
  std::vector<Word> ranks_;  // for each vertex, the set of its slots' ranks
  Determinant<Fixed> minors_;
  std::vector<int> expanded_;  // the ranks of the rows in minors_
  std::vector<Fixed> coordinates_;
  std::vector<double> errors_;  // 0 for a vertex that was not tried, and infinite for one that failed
  IntegerVector scaled_;
  Integer norm_, scratch_;
};

}  // namespace polyregions
