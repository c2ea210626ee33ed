#include "questions/volume.hpp"

#include <algorithm>
#include <stdexcept>

#include "faces/selection.hpp"
#include "faces/vertex_faces.hpp"
#include "measures/face_measure.hpp"

namespace polyregions {
namespace {

SymmetricMatrix in_model(const Model& model, std::vector<RationalVector> metric) {
  const std::vector<double>& scale = model.coordinates.scale;
  for (size_t i = 0; i < scale.size(); ++i) {
    for (size_t j = 0; j < scale.size(); ++j) metric.at(i).at(j) *= Rational(scale[i]) * scale[j];
  }
  return SymmetricMatrix(metric);
}

// The sum is exact, and so the same in any order.
class Volume final : public Visitor {
 public:
  Volume(const Model& model, int codim, const std::vector<RationalVector>& metric)
      : codim_(codim), measure_(model, in_model(model, metric)) {}

  void visit(Features& features, Cells& cells) override;

  std::optional<Rational> total = 0;  // nothing for infinity

 private:
  const int codim_;

  FaceMeasure measure_;
  VertexFaces faces_;
  Boundary boundary_;
};

void Volume::visit(Features& features, Cells& cells) {
  if (!total) return;
  VertexCells* listed = cells.vertices();
  if (!listed) throw std::invalid_argument("a volume needs cells with vertices");
  const Polytope& cell = listed->polytope();
  const auto is_ray = [&](int vertex) { return cell.is_ray(vertex); };

  measure_.start(*listed);
  const int dimension = features.model().dimension() - codim_;
  Rational sum;
  bool unbounded = false;
  for_each_selected(faces_, boundary_, features, cells, codim_, [&] {
    std::vector<int> face = faces_.vertices();
    unbounded |= !cell.lines.empty() || std::ranges::any_of(face, is_ray);
    if (!unbounded) sum += measure_.volume(std::move(face), dimension);
  });
  *total += sum;
  if (unbounded) total.reset();
}

}  // namespace

std::optional<Rational> total_volume(Walk& walk, int codim, const std::vector<RationalVector>& metric) {
  Rational total;
  for (const auto& part : walk.visit<Volume>(walk.model(), codim, metric)) {
    if (!part->total) return std::nullopt;
    total += *part->total;
  }
  return total;
}

}  // namespace polyregions
