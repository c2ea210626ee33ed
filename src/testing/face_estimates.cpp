// Copies out what fixed-point arithmetic claims of vertices and faces, beside the exact values.
#include "bindings.hpp"
#include "faces/vertex_faces.hpp"
#include "measures/face_measure.hpp"
#include "measures/pyramids.hpp"
#include "search/walk.hpp"

namespace polyregions {
namespace {

Rational in_units(const Rational& count) { return count >> Fixed::kBits; }

// The cells must be bounded, and have vertices.
class FaceEstimates final : public Visitor {
 public:
  FaceEstimates(const Model& model, int codim)
      : codim_(codim), metric_(unit_matrix(model.dimension())), measure_(model, metric_), fixed_(model) {}

  void visit(Features& features, Cells& cells) override {
    if (!cells.vertices()) throw std::invalid_argument("estimates need cells with vertices");
    list_coordinates(*cells.vertices());
    const Polytope& cell = cells.vertices()->polytope();
    std::vector<IntegerVector> vertices;
    std::vector<std::vector<int>> slots(cell.vertex_count);
    for (int v = 0; v < cell.vertex_count; ++v) {
      vertices.push_back(cells.vertices()->geometry().exact_vertex(cell, v));
      for_each_member(cell.slots_at(v), cell.words(), [&](int slot) { slots[v].push_back(slot); });
    }
    const FaceLattice lattice(std::move(slots));
    measure_.start(*cells.vertices());
    faces_.start(features, cells, codim_);
    do {
      if (faces_.codim() != codim_) continue;
      std::vector<int> face = faces_.vertices();
      const int dimension = metric_.size() - codim_;
      const Rational square = squared_volume(lattice, vertices, face),
                     exact = truncated_root(square.get_num(), square.get_den());
      volumes.emplace_back(measure_.volume(face, dimension), 0x1p-57, exact);
      for (const auto source : {FaceMeasure::Source::fixed, FaceMeasure::Source::exact}) {
        if (const auto found = measure_.estimate(face, dimension, source))
          volumes.emplace_back(found->volume, found->error, exact);
      }
    } while (faces_.next());
  }

  // The value found, the error claimed, and the true value. For a volume, the error is a share.
  std::vector<std::tuple<Rational, Rational, Rational>> coordinates;
  std::vector<std::tuple<Rational, double, Rational>> volumes;

 private:
  static SymmetricMatrix unit_matrix(int size) {
    std::vector<RationalVector> entries(size, RationalVector(size));
    for (int i = 0; i < size; ++i) entries[i][i] = 1;
    return SymmetricMatrix(entries);
  }

  void list_coordinates(VertexCells& cells) {
    fixed_.start(cells);
    for (int v = 0; v < cells.polytope().vertex_count; ++v) {
      const IntegerVector& exact = cells.geometry().exact_vertex(cells.polytope(), v);
      for (int c = 0; c < metric_.size() && fixed_.place(v); ++c) {
        coordinates.emplace_back(in_units(fixed_.coordinate(v, c).to_units()), in_units(fixed_.error(v)),
                                 Rational(exact[c]) / (exact.back() << fixed_.exponent(c)));
      }
    }
  }

  const int codim_;
  const SymmetricMatrix metric_;
  FaceMeasure measure_;
  FixedVertices fixed_;
  VertexFaces faces_;
};

}  // namespace

void register_face_estimates(py::module_& module) {
  module.def("face_estimates", [](Walk& walk, int codim) {
    const auto visitors = run_released([&] { return walk.visit<FaceEstimates>(walk.model(), codim); });
    return py::make_tuple(visitors.at(0)->coordinates, visitors.at(0)->volumes);
  });
  module.def("fixed_product", [](const Integer& a, const Integer& b) {
    return py::make_tuple((Fixed::of_units(a) * Fixed::of_units(b)).to_units(), Fixed::kProductError);
  });
}

}  // namespace polyregions
