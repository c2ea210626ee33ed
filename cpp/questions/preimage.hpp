// The points of the closed domain whose outputs lie in a target. Its pieces are those of its closure.
#pragma once

#include "measures/cell_volume.hpp"
#include "questions/patterns.hpp"
#include "questions/target.hpp"

namespace polyregions {

// In the chart's coordinates. Once there is one, the walk leaves no task.
std::optional<RationalVector> find_in_preimage(Walk& walk, const Target& target);

// The regions whose closure meets it.
uint64_t count_preimage_pieces(Walk& walk, const Target& target);
std::vector<Run<Patterns>> list_preimage_pieces(Walk& walk, const Target& target);
// The polyhedra whose union is a region's piece, each as rows in the chart's coordinates. The model must have
// no dropped one.
std::vector<std::vector<IntegerVector>> piece_rows(const Problem& problem, const Target& target,
                                                   const std::vector<State>& pattern, CellKind kind);

// In the chart's coordinates, within a relative tolerance and its debt.
// It needs cells with vertices and a model with no dropped coordinate.
VolumeSum preimage_volume(Walk& walk, const Target& target, double tolerance,
                          const std::optional<Rational>& most_debt);

}  // namespace polyregions
