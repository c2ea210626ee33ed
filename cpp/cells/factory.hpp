// Which kind of cell serves which dimension.
#pragma once

#include <memory>

#include "cells/cells.hpp"

namespace polyregions {

// `image` asks for image cells even where they do not pay. Where they do not apply, it is `simplex`.
enum class CellKind { automatic, vertices, simplex, image };

// The vertices of a cell double with each dimension, while a linear program grows only a little.
constexpr int kFirstSimplexDimension = 7;
// A partition holds vertices and volumes just where the walk has vertices anyway.
constexpr int kMostDimensionsWithShapes = kFirstSimplexDimension - 1;
// An exact linear program costs far more than one of the simplex cell, so the questions that would need many
// keep to vertices for a few more dimensions than a plain count does.
constexpr int kMostDimensionsPreferringVertices = 10;

inline void prefer_vertices(CellKind& kind, const Model& model) {
  if (kind == CellKind::automatic && model.dimension() <= kMostDimensionsPreferringVertices)
    kind = CellKind::vertices;
}

std::unique_ptr<Cells> make_cells(Features& features, CellKind kind);

}  // namespace polyregions
