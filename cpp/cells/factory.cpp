#include "cells/factory.hpp"

#include "cells/image_cells.hpp"
#include "cells/simplex_cells.hpp"
#include "cells/vertex_cells.hpp"

namespace polyregions {
namespace {

// With fewer inputs for each feature of the first stage, the programs of SimplexCells are as small.
constexpr int kLeastInputsForEachFeature = 6;

CellKind quickest_kind(const Model& model) {
  if (model.dimension() < kFirstSimplexDimension) return CellKind::vertices;
  const int width = model.stages.front().units * model.stages.front().rank;
  return model.dimension() / kLeastInputsForEachFeature < width ? CellKind::simplex : CellKind::image;
}

}  // namespace

std::unique_ptr<Cells> make_cells(Features& features, CellKind kind) {
  if (kind == CellKind::automatic) kind = quickest_kind(features.model());
  if (kind == CellKind::vertices) return std::make_unique<VertexCells>(features);
  if (kind == CellKind::image) {
    if (std::unique_ptr<Cells> cells = ImageCells::if_suited(features)) return cells;
  }
  return std::make_unique<SimplexCells>(features);
}

}  // namespace polyregions
