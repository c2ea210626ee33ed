#pragma once

#include "search/walk.hpp"

namespace polyregions {

// By codimension.
IntegerVector count_faces(Walk& walk);

Integer count_bounded_regions(Walk& walk);

// The model must have classes.
uint64_t count_boundary_pieces(Walk& walk);

// For one layer of hyperplanes on the whole space: Census::terms.
IntegerVector count_terms(Walk& walk);

}  // namespace polyregions
