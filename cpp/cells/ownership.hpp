// Which of its facets a cell owns. faces/faces.hpp has the rule.
#pragma once

#include "cells/geometry.hpp"

namespace polyregions {

// The sign of the first entry that is not zero.
inline int leading_sign(std::span<const Integer> form) {
  for (const Integer& entry : form) {
    if (entry != 0) return sgn(entry);
  }
  return 0;
}

// Whether the facet is a cut whose gradient, pointing into the cell, is lexicographically positive.
inline bool rises(Geometry& geometry, const Facet& facet) {
  if (geometry.is_domain(facet.constraint)) return false;
  const double* record = geometry.constraint_record(facet.constraint);
  const double first = record[kCoefficients];
  const bool increasing = std::abs(first) > record[kError]
                              ? first > 0
                              : leading_sign(geometry.exact_form(geometry.test_of(facet.constraint))) > 0;
  return increasing == facet.positive;
}

}  // namespace polyregions
