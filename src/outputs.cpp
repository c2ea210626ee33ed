// The questions about outputs that prune: preimages, extremes, slopes and distances.
#include "outputs.hpp"

#include "questions/closure.hpp"
#include "questions/distance.hpp"
#include "questions/lipschitz.hpp"
#include "questions/output_range.hpp"
#include "questions/preimage.hpp"
#include "walk.hpp"

namespace polyregions {
namespace {

using SignedOutputs = std::vector<std::pair<int, int>>;

std::vector<Objective> objectives_of(const SignedOutputs& outputs) {
  std::vector<Objective> objectives;
  for (const auto& [output, sign] : outputs)
    objectives.push_back(sign > 0 ? Objective{output} : Objective{-1, output});
  return objectives;
}

Extended extended(const Supremum& supremum) {
  if (supremum.infinite) return kInfinity;
  return supremum.value ? Extended(*supremum.value) : Extended(-kInfinity);
}

Supremum supremum_of(const Extended& number) {
  Supremum supremum;
  if (const Rational* value = std::get_if<Rational>(&number)) supremum.include(*value);
  supremum.infinite = !supremum.value && std::get<double>(number) > 0;
  return supremum;
}

Norm norm_of(double p) { return p == 1 ? Norm::one : p == 2 ? Norm::two : Norm::infinity; }

std::optional<RationalVector> find_in_preimage_for_python(Walk& walk, const Conditions& target) {
  return find_in_preimage(walk, target_of(target));
}

uint64_t count_pieces_for_python(Walk& walk, const Conditions& target) {
  return count_preimage_pieces(walk, target_of(target));
}

py::list list_pieces_for_python(Walk& walk, const Conditions& target) {
  py::list runs;
  for (auto& [start, patterns] :
       run_released([&] { return list_preimage_pieces(walk, target_of(target)); })) {
    runs.append(py::make_tuple(path_to_bytes(start), to_array<State>(std::move(patterns.entries),
                                                                     {patterns.count, patterns.length})));
  }
  return runs;
}

auto piece_rows_for_python(const Problem& problem, const Conditions& target,
                           const std::vector<State>& pattern, CellKind cells) {
  return piece_rows(problem, target_of(target), pattern, cells);
}

bool is_in_closure_for_python(const Problem& problem, const Conditions& target, const RationalVector& point) {
  return is_in_closure(problem, target_of(target), point);
}

auto preimage_volume_for_python(Walk& walk, const Conditions& target, double tolerance,
                                const std::optional<Rational>& credit) {
  const VolumeSum total = preimage_volume(walk, target_of(target), tolerance, credit);
  return std::pair(total.unbounded ? Extended(kInfinity) : Extended(total.value), total.debt);
}

auto find_extremes_for_python(Walk& walk, const SignedOutputs& outputs, const std::vector<Extended>& known,
                              bool wants_points) {
  std::vector<Supremum> suprema;
  for (const Extended& value : known) suprema.push_back(supremum_of(value));
  std::vector<std::pair<Extended, std::optional<RationalVector>>> results;
  for (auto& [supremum, point] : find_extremes(walk, objectives_of(outputs), suprema, wants_points))
    results.emplace_back(extended(supremum), std::move(point));
  return results;
}

std::vector<double> bound_extremes_for_python(Walk& walk, const SignedOutputs& outputs) {
  return bound_extremes(walk, objectives_of(outputs));
}

Extended lipschitz_constant_for_python(Walk& walk, const std::vector<int>& outputs, double p,
                                       const std::vector<RationalVector>& flatness, const Extended& known) {
  return extended(lipschitz_constant(walk, outputs, norm_of(p), flatness, supremum_of(known)));
}

double bound_lipschitz_constant_for_python(Walk& walk, const std::vector<int>& outputs, double p) {
  return bound_lipschitz_constant(walk, outputs, norm_of(p));
}

using GaugeFields = std::tuple<RationalVector, double, std::vector<RationalVector>>;
using CrossingFields = std::optional<std::pair<Rational, RationalVector>>;

Gauge gauge_of(const GaugeFields& fields) {
  const auto& [centre, p, slant] = fields;
  return {centre, norm_of(p), slant};
}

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
  module.def("find_in_preimage", &find_in_preimage_for_python, Released());
  module.def("count_preimage_pieces", &count_pieces_for_python, Released());
  module.def("list_preimage_pieces", &list_pieces_for_python);
  module.def("piece_rows", &piece_rows_for_python, Released());
  module.def("is_in_closure", &is_in_closure_for_python, Released());
  module.def("preimage_volume", &preimage_volume_for_python, Released());
  module.def("find_extremes", &find_extremes_for_python, Released());
  module.def("bound_extremes", &bound_extremes_for_python, Released());
  module.def("lipschitz_constant", &lipschitz_constant_for_python, Released());
  module.def("bound_lipschitz_constant", &bound_lipschitz_constant_for_python, Released());
  module.def("survey_boundary", &survey_boundary_for_python, Released());
  module.def("find_crossing", &find_crossing_for_python, Released());
}

}  // namespace polyregions
