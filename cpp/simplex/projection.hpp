#pragma once

#include "simplex/linear_program.hpp"

namespace polyregions {

// The point of a polyhedron with the least 2-norm, exactly. There must be one.
// It guesses which bounds are tight, solves for the rows alone, and takes the next guess from the
// multipliers. A guess that repeats is optimal. If none does, the bounds are treated as rows.
RationalVector project_origin(const Inequalities& polyhedron, int most_guesses = 30);

}  // namespace polyregions
