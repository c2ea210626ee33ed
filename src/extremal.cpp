#include "bindings.hpp"
#include "extremal/climbs.hpp"

namespace polyregions {
namespace {

// Each layer has the shape (units, rank, inputs + 1).
Climb make_climb(const std::vector<Array<double>>& layers, uint64_t seed, int64_t steps, double heat,
                 int rounding_tries) {
  Sketch sketch;
  for (const Array<double>& rows : layers) {
    const bool is_first = sketch.layers.empty();
    if (rows.ndim() != 3 || rows.size() == 0 || rows.shape(2) < 2 ||
        (is_first ? rows.shape(2) > 64
                  : rows.shape(1) != sketch.rank || rows.shape(2) != sketch.layers.back().units + 1))
      throw std::invalid_argument("the layers of a sketch do not fit");
    sketch.rank = int(rows.shape(1));
    sketch.layers.push_back(
        {int(rows.shape(2)) - 1, int(rows.shape(0)), {rows.data(), rows.data() + rows.size()}});
  }
  if (layers.empty()) throw std::invalid_argument("a sketch needs a layer");
  return {{std::move(sketch)}, seed, steps, heat, rounding_tries};
}

std::vector<Array<double>> layers_of_climb(const Climb& climb) {
  const Sketch& sketch = climb.candidate.sketch;
  std::vector<Array<double>> layers;
  for (const Sketch::Layer& layer : sketch.layers)
    layers.push_back(
        to_array<double>(layer.rows, {size_t(layer.units), size_t(sketch.rank), size_t(layer.columns())}));
  return layers;
}

}  // namespace

void register_extremal(py::module_& module) {
  using namespace py::literals;
  py::class_<Climb>(module, "Climb")
      .def(py::init(&make_climb), "layers"_a, "seed"_a, "steps"_a = 0, "heat"_a = 0.0, "rounding_tries"_a = 0)
      .def_property_readonly("layers", &layers_of_climb)
      .def_property_readonly("regions", [](const Climb& climb) { return climb.candidate.regions; });
  module.def(
      "run_climbs",
      [](const std::vector<Climb*>& climbs, int threads, const py::function& poll) {
        run_released([&] { run_climbs(climbs, threads); }, poll);
      },
      "climbs"_a, "threads"_a, "poll"_a);
}

}  // namespace polyregions
