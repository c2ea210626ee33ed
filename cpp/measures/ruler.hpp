// Exact distances from a point of the chart. The model must have no dropped coordinate.
#pragma once

#include "network/model.hpp"
#include "simplex/nearest_point.hpp"

namespace polyregions {

// How a point's distance is measured. Its size is that distance or, in the 2-norm, the square.
struct Gauge {
  RationalVector centre;  // in the closed domain
  Norm norm;
  // If the domain has fewer dimensions than the input, a step changes further inputs, by these linear forms.
  std::vector<RationalVector> slant;
};

struct MeasuredPoint {
  Rational size;
  RationalVector point;
};

class Ruler {
 public:
  Ruler(const Model& model, const Gauge& gauge);

  Norm norm() const { return gauge_.norm; }
  MeasuredPoint measure(RationalVector point) const;
  // The nearest point of a closed cell, if its size is less than `below`.
  std::optional<MeasuredPoint> nearest_in(const Inequalities& cell,
                                          const std::optional<Rational>& below) const;

  IntegerVector centre;  // in the model

 private:
  const Model& model_;
  const Gauge& gauge_;
};

}  // namespace polyregions
