#include "faces/boundary.hpp"
#include "faces/selection.hpp"
#include "questions/counts.hpp"

namespace polyregions {
namespace {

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

}  // namespace

uint64_t count_boundary_pieces(Walk& walk) {
  uint64_t total = 0;
  for (const auto& part : walk.visit<BoundaryPieces>()) total += part->count;
  return total;
}

}  // namespace polyregions
