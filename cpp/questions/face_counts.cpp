#include "faces/selection.hpp"
#include "questions/counts.hpp"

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

}  // namespace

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

}  // namespace polyregions
