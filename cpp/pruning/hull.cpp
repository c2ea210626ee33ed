#include "pruning/hull.hpp"

#include <cmath>

#include "cells/vertex_cells.hpp"
#include "kernels/lanes.hpp"
#include "pruning/program_hull.hpp"

namespace polyregions {
namespace {

// With more points than this, it pays to try their box first.
constexpr int kPointsWorthABox = 16;

// This leaves out the form's constant, and all errors.
POLYREGIONS_INLINED Range range_at_points(const double* form, int size, const double* points, int count) {
  Lanes lowest = Lanes{} + kInfinity, highest = -lowest;
  for (int first = 0; first < count; first += 8) {
    Lanes a = {}, b = {};
    const double* row = points + first;
    for (int c = 0; c + 1 < size; ++c, row += count) {
      a += form[c] * at(row);
      b += form[c] * at(row + 4);
    }
    const Lanes less = a < b ? a : b, more = a > b ? a : b;
    lowest = less < lowest ? less : lowest;
    highest = more > highest ? more : highest;
  }
  return {quad::least(lowest), quad::greatest(highest)};
}

struct Points {
  const double *rows, *corners;
  int size, distinct, count;  // the rest of a row repeats its first point
  RangeError error;
};

POLYREGIONS_INLINED Range range_of(const double* form, const Points& points, const double* margin) {
  const int length = quad::padded(points.size);
  const double error = quad::one_norm(form, length) * points.error.per_norm + points.error.fixed;
  const double constant = form[points.size - 1];
  if (margin) {
    // Each end is the value at a corner, whose coordinates are those of points. So it errs no more than
    // theirs.
    const auto [lower, upper] = range_in_box(form, length, points.corners, points.corners + length);
    const Range range{lower + constant - error, upper + constant + error};
    if (range.lower > *margin || range.upper < -*margin) return range;
  }
  const auto [lower, upper] = range_at_points(form, points.size, points.rows, points.count);
  return {lower + constant - error, upper + constant + error};
}

// A cell in space has so few points that it pays to give each of four forms a lane.
POLYREGIONS_INLINED void four_ranges_in_space(const double* forms, size_t stride, const Points& points,
                                              Range* found) {
  const double *f = forms, *g = f + stride, *h = g + stride, *i = h + stride;
  const Lanes a{f[0], g[0], h[0], i[0]}, b{f[1], g[1], h[1], i[1]}, c{f[2], g[2], h[2], i[2]};
  const Lanes constant{f[3], g[3], h[3], i[3]};
  const Lanes norm =
      (a < 0 ? -a : a) + (b < 0 ? -b : b) + (c < 0 ? -c : c) + (constant < 0 ? -constant : constant);
  Lanes lowest = Lanes{} + kInfinity, highest = -lowest;
  const double *x = points.rows, *y = x + points.count, *z = y + points.count;
  for (int v = 0; v < points.distinct; ++v) {
    const Lanes value = a * x[v] + b * y[v] + c * z[v];
    lowest = value < lowest ? value : lowest;
    highest = value > highest ? value : highest;
  }
  const Lanes error = norm * points.error.per_norm + points.error.fixed;
  const Lanes lower = lowest + constant - error, upper = highest + constant + error;
  for (int k = 0; k < 4; ++k) found[k] = {lower[k], upper[k]};
}

POLYREGIONS_FUSED void find_ranges(const double* forms, size_t stride, const double* margins,
                                   std::span<Range> found, Points points) {
  size_t k = 0;
  for (; points.size == 4 && k + 4 <= found.size(); k += 4)
    four_ranges_in_space(forms + k * stride, stride, points, &found[k]);
  for (; k < found.size(); ++k)
    found[k] = range_of(forms + k * stride, points, margins ? margins + k : nullptr);
}

POLYREGIONS_CLONED void find_corners(const double* rows, int size, int count, double* corners) {
  const int length = quad::padded(size);
  std::fill_n(corners, 2 * length, 0);
  for (int c = 0; c + 1 < size; ++c, rows += count) {
    Lanes lowest = at(rows), highest = lowest;
    for (int v = kLanes; v < count; v += kLanes) {
      lowest = at(rows + v) < lowest ? at(rows + v) : lowest;
      highest = at(rows + v) > highest ? at(rows + v) : highest;
    }
    corners[c] = quad::least(lowest);
    corners[length + c] = quad::greatest(highest);
  }
}

}  // namespace

std::unique_ptr<Hull> make_hull(const Model& model, Cells& cells) {
  if (cells.vertices()) return std::make_unique<VertexHull>();
  return std::make_unique<ProgramHull>(model);
}

// For an unbounded cell, the hull's points are the multiples of the true vertices that their records stand
// for.
bool VertexHull::fit(Features& features, Cells& cells) {
  const Polytope& cell = cells.vertices()->polytope();
  Geometry& geometry = cells.vertices()->geometry();
  if (!cell.lines.empty()) return false;
  const int dimension = features.model().dimension();
  const auto record_of = [&](int vertex) { return geometry.record(cell.vertices[vertex]); };
  bounded = true;
  for (int v = 0; v < cell.vertex_count; ++v) bounded &= is_surely_finite(record_of(v), dimension);
  size = dimension + (bounded ? 1 : 2);
  distinct_ = cell.vertex_count;
  count_ = padded(distinct_);
  double* points = room(points_, size_t(size) * count_);
  reach = 1;
  double blur = 0;  // bounds the error of each coordinate
  for (int v = 0; v < distinct_; ++v) {
    const double* record = record_of(v);
    const double radius = record[kRadius], weight = record[kCoordinates + dimension];
    const double factor = bounded ? 1 / weight : 1;
    double extent = 1;
    for (int c = 0; c + 1 < size; ++c)
      extent += std::abs(points[size_t(c) * count_ + v] = record[kCoordinates + c] * factor);
    const double error = bounded ? position_error(radius, weight, extent) : radius;
    if (!is_far_from_overflow(extent + error)) return false;
    blur = std::max(blur, error);
    reach = std::max(reach, inflated(extent + error));
  }
  error_ = RangeError(size, reach, blur);
  for (int c = 0; c + 1 < size; ++c, points += count_)
    std::fill(points + distinct_, points + count_, points[0]);
  return true;
}

Range VertexHull::range(const double* form) {
  Range found;
  find_ranges(form, 0, nullptr, {&found, 1}, {points_.data(), nullptr, size, distinct_, count_, error_});
  return found;
}

void VertexHull::ranges(const double* forms, size_t stride, const double* margins, std::span<Range> found) {
  const bool tries_box = size != 4 && count_ > kPointsWorthABox;  // space has its own loop
  if (tries_box) find_corners(points_.data(), size, count_, room(corners_, 2 * quad::padded(size)));
  find_ranges(forms, stride, tries_box ? margins : nullptr, found,
              {points_.data(), corners_.data(), size, distinct_, count_, error_});
}

}  // namespace polyregions
