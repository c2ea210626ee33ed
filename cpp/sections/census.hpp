// What can be counted without visiting the regions. docs/methods.md describes how.
#pragma once

#include <vector>

#include "arithmetic/total.hpp"

namespace polyregions {

// Regions are counted along with any of the later ones. Only an Arrangement has `terms`.
enum class Counted { nothing, regions, bounded_regions, faces, terms };

struct Census {
  Total regions;
  Integer bounded;           // an arrangement adds terms of both signs, so only its whole sum is a count
  std::vector<Total> faces;  // by codimension
  std::vector<Total> terms;  // by codimension: the characteristic polynomial's coefficients, without signs

  void operator+=(const Census& other) {
    regions += other.regions;
    bounded += other.bounded;
    add_entries(faces, other.faces);
    add_entries(terms, other.terms);
  }

 protected:
  template <class Count>
  static void add_entries(std::vector<Count>& sums, const std::vector<Count>& more) {
    sums.resize(std::max(sums.size(), more.size()));
    for (size_t k = 0; k < more.size(); ++k) sums[k] += more[k];
  }
};

// The regions that so many hyperplanes in general position make, as a logarithm to base 2. It guides effort.
double log2_most_regions(int hyperplanes, int dimension);

}  // namespace polyregions
