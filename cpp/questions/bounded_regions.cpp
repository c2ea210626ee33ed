#include "arithmetic/elimination.hpp"
#include "cells/cell_program.hpp"
#include "cells/vertex_cells.hpp"
#include "questions/counts.hpp"

namespace polyregions {
namespace {

// For a model with no dropped coordinate.
class BoundedRegions final : public Visitor {
 public:
  void visit(Features& features, Cells& cells) override;
  Counted counted() const override { return Counted::bounded_regions; }

  uint64_t count = 0;
};

// Every constraint grows or stays put along a ray. If their sum is bounded above, they all stay put, and the
// ray is part of a line, which can move only coordinates that have no bound.
bool is_bounded(const Inequalities& cell) {
  RationalVector sum(cell.dimension());
  std::vector<IntegerVector> free_columns;
  for (int j = 0; j < cell.dimension(); ++j) {
    sum[j] = int(cell.lower[j].has_value()) - int(cell.upper[j].has_value());
    IntegerVector column;
    for (const IntegerVector& row : cell.rows) sum[j] += column.emplace_back(row[j]);
    if (!cell.lower[j] && !cell.upper[j]) free_columns.push_back(std::move(column));
  }
  const size_t free = free_columns.size();
  return (free == 0 || cell.rows.size() > free) && maximize(sum, cell).status == ProgramStatus::optimal &&
         size_t(rank_of(free_columns)) == free;
}

void BoundedRegions::visit(Features& features, Cells& cells) {
  const VertexCells* listed = cells.vertices();
  count += listed ? listed->polytope().is_bounded() : is_bounded(closure_of(features, cells));
}

}  // namespace

Integer count_bounded_regions(Walk& walk) {
  const Coordinates& coordinates = walk.model().coordinates;
  prefer_vertices(walk.options.cells, walk.model());
  Integer total;
  if (coordinates.axes.size() == coordinates.centre.size()) {
    for (const auto& part : walk.visit<BoundedRegions>()) total += part->count;
    total += walk.result.tally.bounded;
  } else if (walk.options.limit != SearchOptions{}.limit) {
    walk.count();  // a dropped direction is a line in every region, so only a limit is worth a walk
  }
  return total;
}

}  // namespace polyregions
