#include "questions/counts.hpp"

#include "arithmetic/elimination.hpp"
#include "faces/selection.hpp"

namespace polyregions {
namespace {

class FaceCounts final : public Visitor {
 public:
  void visit(Features& features, Cells& cells) override;
  Counted counted() const override { return Counted::faces; }

  std::vector<uint64_t> by_codim;  // empty before the first region

 private:
  AnyFaces faces_;
  std::vector<uint64_t> owned_;
};

void FaceCounts::visit(Features& features, Cells& cells) {
  const size_t size = features.model().size();
  owned_.assign(size, 0);
  owned_[0] = 1;
  Faces& faces = faces_.suited_to(cells);
  for (faces.start(features, cells, features.model().dimension()); faces.next();) ++owned_[faces.codim()];
  by_codim.resize(size);
  for (size_t codim = 0; codim < size; ++codim) by_codim[codim] += owned_[codim];
}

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

// For a model with no dropped coordinate.
class BoundedRegions final : public Visitor {
 public:
  void visit(Features& features, Cells& cells) override {
    const VertexCells* listed = cells.vertices();
    count += listed ? listed->polytope().is_bounded() : is_bounded(closure_of(features, cells));
  }
  Counted counted() const override { return Counted::bounded_regions; }

  uint64_t count = 0;
};

class BoundaryPieces final : public Visitor {
 public:
  void visit(Features& features, Cells& cells) override {
    uint64_t owned = 0;
    for (boundary_.start(faces_.suited_to(cells), features, cells, 1); boundary_.next();) ++owned;
    count += owned;
  }

  uint64_t count = 0;

 private:
  AnyFaces faces_;
  Boundary boundary_;
};

class Terms final : public Visitor {
 public:
  void visit(Features&, Cells&) override { throw ForeignTask(); }  // only the tree of flats has terms
  Counted counted() const override { return Counted::terms; }
};

}  // namespace

IntegerVector count_terms(Walk& walk) {
  if (!Arrangement::describes(walk.model())) throw std::invalid_argument("terms are those of hyperplanes");
  walk.visit<Terms>();
  IntegerVector totals;
  for (const Total& total : walk.result.tally.terms) totals.push_back(total.value());
  return totals;
}

IntegerVector count_faces(Walk& walk) {
  prefer_vertices(walk.options.cells, walk.model());
  IntegerVector totals(walk.model().size());
  for (const auto& part : walk.visit<FaceCounts>()) {
    for (size_t codim = 0; codim < part->by_codim.size(); ++codim) totals[codim] += part->by_codim[codim];
  }
  const std::vector<Total>& unvisited = walk.result.tally.faces;
  for (size_t codim = 0; codim < unvisited.size(); ++codim) totals[codim] += unvisited[codim].value();
  return totals;
}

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

uint64_t count_boundary_pieces(Walk& walk) {
  uint64_t total = 0;
  for (const auto& part : walk.visit<BoundaryPieces>()) total += part->count;
  return total;
}

}  // namespace polyregions
