// Listing regions, and what one region's pattern says about it.
#include "regions/explorer.hpp"
#include "walk.hpp"

namespace polyregions {
namespace {

py::list list_patterns_for_python(Walk& walk) {
  return pattern_runs(run_released([&] { return list_patterns(walk); }));
}

Array<State> locate(const Network& network, const Chart& chart, std::vector<RationalVector> points) {
  return pattern_array(run_released([&] { return patterns_at(network, chart, std::move(points)); }));
}

std::vector<IntegerVector> all_region_rows(const Problem& problem, const Pattern& pattern, CellKind cells) {
  return region_rows(problem, pattern, cells, {});
}

}  // namespace

void register_regions(py::module_& module) {
  module.def("list_patterns", &list_patterns_for_python);
  module.def("locate", &locate);
  module.def("find_region", &find_region, Released());
  module.def("region_outputs", &region_outputs, Released());
  module.def("region_rows", &all_region_rows, Released());
  module.def("region_neighbors", &region_neighbors, Released());
}

}  // namespace polyregions
