// The questions whose answers are a few numbers, and the sampling of a grid.
#include "questions/counts.hpp"
#include "arithmetic/roundoff.hpp"
#include "bindings.hpp"
#include "questions/grid.hpp"
#include "questions/volume.hpp"

namespace polyregions {
namespace {

Extended volume_for_python(Walk& walk, int codim, const std::vector<RationalVector>& metric,
                           double tolerance) {
  const std::optional<Rational> total = total_volume(walk, codim, metric, tolerance);
  return total ? Extended(*total) : Extended(kInfinity);
}

std::vector<uint64_t> sample(GridSampler& sampler, uint64_t first, uint64_t last, py::object poll) {
  return run_released([&] { return sampler.digests(first, last); }, poll);
}

}  // namespace

void register_counts(py::module_& module) {
  module.def("count_faces", &count_faces, Released());
  module.def("count_terms", &count_terms, Released());
  module.def("count_bounded_regions", &count_bounded_regions, Released());
  module.def("count_boundary_pieces", &count_boundary_pieces, Released());
  module.def("volume", &volume_for_python, Released());
  module.def("integrals", &integrals, Released());
  py::class_<GridSampler>(module, "GridSampler")
      .def(py::init<const Problem&, const RationalVector&, const RationalVector&, uint64_t>(),
           py::keep_alive<1, 2>(), Released())
      .def("digests", &sample);
}

}  // namespace polyregions
