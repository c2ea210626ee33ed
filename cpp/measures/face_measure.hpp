#pragma once

#include <optional>

#include "arithmetic/symmetric_matrix.hpp"
#include "measures/fixed_vertices.hpp"
#include "measures/triangulation.hpp"

namespace polyregions {

// The volumes of a cell's bounded faces, in fixed point. A face is projected on as many axes as it has
// dimensions, and triangulated there. Every number comes from exact ones by integer arithmetic, so a result
// depends on the face and its cell alone: not on the order of vertices, nor on the floats of the walk.
class FaceMeasure {
 public:
  // Where the vertices come from. Exact ones cost more, and serve for much thinner faces.
  enum class Source { fixed, exact };

  struct Estimate {
    Rational volume;
    double error;  // as a share of `volume`, apart from a last square root that is truncated at 64 bits
  };

  // `metric` gives the inner products of the model's axes.
  FaceMeasure(const Model& model, const SymmetricMatrix& metric);

  // All that follows concerns the top cell.
  void start(VertexCells& cells);
  // Of the face with these vertices, within 2^-57 of itself. Its dimension may be at most 10.
  Rational volume(std::vector<int> face, int dimension);
  // For a face of two or more dimensions, whose vertices it sorts. Nothing if fixed point is of no use.
  std::optional<Estimate> estimate(std::vector<int>& face, int dimension, Source source);

 private:
  // The face along one axis. Its offsets are scaled to lie within 1/4.
  struct Extent {
    long exponent;  // an offset of 1 is 2^exponent in the model
    double error;   // of each offset, in units
  };

  // The axes that a face is projected on, and the square of the factor by which that shrinks it.
  struct Projection {
    std::vector<int> axes;
    Integer numerator, denominator;
  };

  Rational length(int from, int to);
  bool frame_fixed(std::span<const int> face);
  void frame_exact(std::span<const int> face);
  void frame_axis(int axis, const auto& positions, long exponent, double error);
  Projection project(std::span<const int> face);

  const int dimension_;
  const Rational metric_determinant_;
  const SymmetricMatrix metric_, inverse_metric_;
  const Polytope* cell_ = nullptr;
  Geometry* geometry_ = nullptr;

  FixedVertices fixed_;
  std::vector<Int128> fixed_positions_;
  IntegerVector exact_positions_;
  std::vector<Extent> extents_;
  std::vector<Fixed> offsets_, edges_;  // from the first vertex: axis by axis, and projected vertex by vertex
  std::optional<Determinant<Fixed>> determinant_;
  Triangulation triangulate_;
};

}  // namespace polyregions
