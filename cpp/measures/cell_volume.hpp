// A cell's volume in the chart's coordinates, within a relative tolerance.
#pragma once

#include "measures/triangulation.hpp"
#include "regions/cell_vertices.hpp"

namespace polyregions {

// The volume of some cells.
struct VolumeSum {
  Rational value;
  double spare_error = 0;  // how much more error the tolerance allows, in the unit of CellVolume's estimates
  bool unbounded = false;
  // If floats cannot measure a cell within the tolerance, its error is added to the debt, which the caller
  // must weigh against the whole volume. Only a cell whose error is above `most_debt` is measured in
  // integers.
  Rational debt;
  std::optional<Rational> most_debt;
};

// It uses the lowest rung whose error bound meets the tolerance. The last rung is exact.
class CellVolume {
 public:
  // It measures whichever cell `vertices` was last started on, and may improve those.
  CellVolume(const Model& model, CellVertices& vertices, double tolerance);

  double measure();
  // Here the tolerance is for the whole sum, so that a sliver beside larger cells needs no higher rung.
  void add_to(VolumeSum& sum);

 private:
  // A linear map that makes the cell about round, and the edges from its first vertex at most 1 on each axis.
  struct Reshaping {
    double factor;            // by which it shrinks volumes
    double per_error, fixed;  // an edge then errs by `fixed`, and `per_error` times the errors of its ends
    double length;            // of the longest
    double surface;           // at least that of the box around the edges, once it is mapped back
  };
  struct Estimate {
    double volume, error;  // as multiples of unit_volume_
  };

  const Polytope& cell() const { return vertices_.cell(); }
  std::optional<Reshaping> reshape_edges();
  double distance_off_facets() const;
  double swept_volume(const Reshaping& reshaping, double error, double simplices) const;
  Estimate estimate_volume(bool is_oriented);
  bool is_within(Estimate estimate, double spare_error) const;
  Estimate estimate_within(double spare_error);
  Rational sliver_volume();

  CellVertices& vertices_;
  const int dimension_;
  const double tolerance_;
  const DeterminantError determinant_error_;
  Rational unit_volume_ = 1;  // of the simplex that the model's axes span
  double rounded_unit_volume_;

  Determinant<double> determinant_;
  std::vector<double> sheared_, edges_, columns_;
  Triangulation triangulate_;
  std::vector<int> indices_;  // 0, 1, 2, ...
};

}  // namespace polyregions
