// The questions about outputs that prune: preimages, extremes, slopes and distances.
#include "outputs.hpp"

#include "pruning/box_bounds.hpp"
#include "questions/closure.hpp"
#include "questions/distance.hpp"
#include "questions/layer_norms.hpp"
#include "questions/lipschitz.hpp"
#include "questions/output_range.hpp"
#include "questions/preimage.hpp"
#include "walk.hpp"

namespace polyregions {
namespace {

Extended extended(const Supremum& supremum) {
  if (supremum.infinite) return kInfinity;
  return supremum.value ? Extended(*supremum.value) : Extended(-kInfinity);
}

Supremum supremum_of(const Extended& number) {
  if (const Rational* value = std::get_if<Rational>(&number)) return Supremum::of(*value);
  return {std::get<double>(number) > 0, std::nullopt, 0};
}

py::list list_pieces_for_python(Walk& walk, const Target& target) {
  return pattern_runs(run_released([&] { return list_preimage_pieces(walk, target); }));
}

auto preimage_volume_for_python(Walk& walk, const Target& target, double tolerance,
                                const std::optional<Rational>& most_debt) {
  const VolumeSum total = preimage_volume(walk, target, tolerance, most_debt);
  return std::pair(total.unbounded ? Extended(kInfinity) : Extended(total.value), total.debt);
}

auto find_extremes_for_python(Walk& walk, const std::vector<Objective>& objectives,
                              const std::vector<Extended>& known, bool wants_points) {
  std::vector<Supremum> suprema;
  for (const Extended& value : known) suprema.push_back(supremum_of(value));
  std::vector<std::pair<Extended, std::optional<RationalVector>>> results;
  for (auto& [supremum, point] : find_extremes(walk, objectives, suprema, wants_points))
    results.emplace_back(extended(supremum), std::move(point));
  return results;
}

auto find_slopes_for_python(Walk& walk, const std::vector<int>& outputs, Norm norm,
                            const std::vector<RationalVector>& embedding, const Extended& known, double rtol,
                            double level, double samples, uint64_t seed) {
  const auto [steepest, skipped] =
      find_slopes(walk, {outputs, norm, embedding, rtol, level, samples, seed}, supremum_of(known));
  return std::pair(extended(steepest), skipped);
}

using GaugeFields = std::tuple<RationalVector, Norm, std::vector<RationalVector>>;
using CrossingFields = std::optional<std::pair<Rational, RationalVector>>;

Gauge gauge_of(const GaugeFields& fields) { return {get<0>(fields), get<1>(fields), get<2>(fields)}; }

CrossingFields fields_of(const std::optional<ClassCrossing>& crossing) {
  return crossing ? CrossingFields({crossing->size, crossing->point}) : std::nullopt;
}

auto survey_boundary_for_python(Walk& walk, const GaugeFields& gauge,
                                const std::vector<RationalVector>& placement) {
  const auto [winner, clearance, crossing] = survey_boundary(walk, gauge_of(gauge), placement);
  return std::tuple(winner, clearance, fields_of(crossing));
}

CrossingFields find_crossing_for_python(Walk& walk, const GaugeFields& gauge, State winner,
                                        const std::optional<Rational>& radius,
                                        const std::optional<Rational>& known) {
  return fields_of(find_crossing(walk, gauge_of(gauge), winner, radius, known));
}

}  // namespace

void register_outputs(py::module_& module) {
  module.def("find_in_preimage", &find_in_preimage, Released());
  module.def("count_preimage_pieces", &count_preimage_pieces, Released());
  module.def("list_preimage_pieces", &list_pieces_for_python);
  module.def("piece_rows", &piece_rows, Released());
  module.def("is_in_closure", &is_in_closure, Released());
  module.def("preimage_volume", &preimage_volume_for_python, Released());
  module.def("find_extremes", &find_extremes_for_python, Released());
  module.def("bound_extremes", &bound_extremes, Released());
  module.def("find_slopes", &find_slopes_for_python, Released());
  module.def("product_of_norms", &product_of_norms, Released());
  module.def("survey_boundary", &survey_boundary_for_python, Released());
  module.def("find_crossing", &find_crossing_for_python, Released());
  py::class_<BoxBounds>(module, "BoxBounds")
      .def(py::init([](const Problem& problem) {
             return run_released([&] { return std::make_unique<BoxBounds>(problem); });
           }),
           py::keep_alive<1, 2>())
      .def("enclose", &BoxBounds::enclose, Released())
      .def("supremum", &BoxBounds::supremum, Released())
      .def("sway", &BoxBounds::sway, Released());
}

}  // namespace polyregions
