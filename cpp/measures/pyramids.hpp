// The exact volume of a polytope of any dimension. It shares no code with the volumes of the walk's cells.
#pragma once

#include "arithmetic/rational.hpp"
#include "lattice/face_lattice.hpp"

namespace polyregions {

// The square of the volume of a bounded face, in its own dimension. The square is rational even where the
// volume is not, as for the diagonal of a unit square. `vertices` are the lattice's, and homogeneous.
Rational squared_volume(const FaceLattice& lattice, std::span<const IntegerVector> vertices,
                        const FaceLattice::Face& face);

}  // namespace polyregions
