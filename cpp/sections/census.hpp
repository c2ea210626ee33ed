// What can be counted without visiting the regions. docs/methods.md describes how.
#pragma once

#include <vector>

#include "arithmetic/total.hpp"

namespace polyregions {

// Regions are counted along with either of the last two.
enum class Counted { nothing, regions, bounded_regions, faces };

struct Census {
  Total regions;
  Integer bounded;           // an arrangement adds terms of both signs, so only its whole sum is a count
  std::vector<Total> faces;  // by codimension

  void operator+=(const Census& other) {
    regions += other.regions;
    bounded += other.bounded;
    faces.resize(std::max(faces.size(), other.faces.size()));
    for (size_t codim = 0; codim < other.faces.size(); ++codim) faces[codim] += other.faces[codim];
  }
};

// The regions that so many hyperplanes in general position make, as a logarithm to base 2. It guides effort.
double log2_most_regions(int hyperplanes, int dimension);

}  // namespace polyregions
