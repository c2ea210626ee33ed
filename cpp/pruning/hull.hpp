// A compact convex set that stands for a cell, with proved bounds for affine forms on it.
#pragma once

#include <memory>

#include "bounds/rows.hpp"
#include "cells/cells.hpp"

namespace polyregions {

// Let (z, t) be homogeneous coordinates. Every point (z, 1) of the closed cell is a positive multiple of a
// point of the hull. With its biases times t, a network is positively homogeneous, so a sign that it keeps on
// the hull it keeps on the cell.
//
// A form has a coefficient for each of z and t. If the cell is `bounded`, then t = 1 all over the hull, which
// simply holds the cell. Otherwise a form has one more coefficient, its constant. Forms are padded with zeros
// to a multiple of four. A bound may be NaN or infinite, and then says nothing.
class Hull {
 public:
  virtual ~Hull() = default;

  // Takes the top cell. False if it finds no hull.
  virtual bool fit(Features& features, Cells& cells) = 0;

  virtual Range range(const double* form) = 0;
  // Of forms, each `stride` after the one before. A range may be looser than need be if it
  // stays farther from zero than its margin.
  virtual void ranges(const double* forms, size_t stride, const double* /*margins*/, std::span<Range> found) {
    for (size_t k = 0; k < found.size(); ++k) found[k] = range(forms + k * stride);
  }
  // Whether `upper` can do better than `range`, at a higher price.
  virtual bool can_tighten() const { return false; }
  // It need not try for less than `enough`.
  virtual double upper(const double* form, double /*enough*/) { return range(form).upper; }

  bool bounded = true;  // the cell is known to be
  bool empty = false;   // only a hull of part of the cell can be
  int size = 0;         // the coefficients of a form; the last is its constant
  double reach = 1;     // at least 1, and at least each coordinate's magnitude
};

// For the kind of cell.
std::unique_ptr<Hull> make_hull(const Model& model, Cells& cells);

// The convex hull of the vertices and rays. There is none for a cell with lines.
class VertexHull final : public Hull {
 public:
  bool fit(Features& features, Cells& cells) override;
  Range range(const double* form) override;
  void ranges(const double* forms, size_t stride, const double* margins, std::span<Range> found) override;

 private:
  Doubles points_;   // a row of `count_` for each coordinate
  Doubles corners_;  // the least and then the greatest of each row, both padded as forms are
  int distinct_ = 0, count_ = 0;
  RangeError error_{0, 0, 0};
};

}  // namespace polyregions
