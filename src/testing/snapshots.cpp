// Copies out what the floating-point rungs claim, beside the exact values, so that tests can check each
// bound.
#include "bindings.hpp"
#include "cells/vertex_cells.hpp"
#include "testing/each_region.hpp"
#include "testing/form_snapshot.hpp"

namespace polyregions {
namespace {

using Record = std::vector<double>;
// A vertex's record, and the one that VertexSolver makes of it if it succeeds. Then the records and the exact
// forms of its constraints, and a constraint that it is strictly on the positive side of.
using VertexSnapshot =
    std::tuple<Record, Record, std::vector<Record>, std::vector<IntegerVector>, IntegerVector>;

VertexSnapshot snapshot(Geometry& geometry, const Polytope& cell, int index, int size) {
  VertexSnapshot result;
  auto& [record, solved, constraint_records, constraints, inside] = result;
  std::copy_n(geometry.record(cell.vertices[index]), kCoordinates + size, std::back_inserter(record));
  std::vector<const double*> rows;
  for (int slot = 0; slot < cell.slot_count; ++slot) {
    if (!(cell.used_slots(slot >> 6) & bit_of(slot)) && slot > 0) continue;
    const auto [id, positive] = cell.slots[slot];
    const auto form = geometry.exact_form(geometry.test_of(id));
    if (contains(cell.slots_at(index), slot)) {
      rows.push_back(geometry.constraint_record(id));
      constraint_records.emplace_back(rows.back(), rows.back() + kCoefficients + size);
      constraints.emplace_back(form.begin(), form.end());
    } else {
      inside.clear();
      for (const Integer& entry : form) inside.push_back(positive ? entry : Integer(-entry));
    }
  }
  // A guess this poor makes the solver report its own radius.
  solved = record;
  solved[kRadius] = std::max(solved[kRadius], 0.4);
  if (int(rows.size()) != size - 1 || !VertexSolver().solve(rows, solved.data())) solved.clear();
  return result;
}

// Needs VertexCells. Cells with lines give no vertices. With `sharpen`, the features are taken after
// Features::sharpen. The first few regions may be `skipped`.
auto snapshots(Walk& walk, bool sharpen, int skipped) {
  std::vector<FormSnapshot> features;
  std::vector<VertexSnapshot> vertices;
  for_each_region(walk, [&](Features& path, Cells& cells) {
    if (skipped-- > 0) return;
    const Model& model = path.model();
    for (int stage = 0; stage < int(model.stages.size()); ++stage) {
      if (sharpen) path.sharpen(stage);
      const Stage& own = model.stages[stage];
      const LimbTable table = path.node_table(own.node);
      for (int j = 0; j < own.features(); ++j) {
        if (j % own.stride() < own.units)
          features.push_back(
              form_snapshot(table, j, path.exact().feature(stage, j), path.exact().scale(stage)));
      }
    }
    if (!cells.vertices()) throw std::invalid_argument("snapshots need cells with vertices");
    VertexCells& shapes = *cells.vertices();
    const Polytope& cell = shapes.polytope();
    for (int v = 0; cell.lines.empty() && v < cell.vertex_count; ++v) {
      vertices.push_back(snapshot(shapes.geometry(), cell, v, model.size()));
    }
  });
  return std::pair(features, vertices);
}

// The first d + 1 hinges meet in a point. One cell has a vertex there on d of them, and shares it with a cell
// that is cut by the last too. These are the second cell's views of it: as the first cell made it, once it is
// marked as degenerate, and once the first cell has refined it.
std::vector<VertexSnapshot> share_vertex(const Problem& problem) {
  const int d = problem.model.dimension();
  if (problem.model.stages.front().units <= d || d > 60) throw py::value_error("no such vertex");
  Features features(problem, true);
  FilterStatistics statistics;
  Geometry geometry(features, statistics);
  Polytope first;
  first.slots.push_back({geometry.add_constraint({Geometry::kDomain, 0}), true});
  for (int unit = 0; unit <= d; ++unit) first.slots.push_back({geometry.add_constraint({0, unit}), true});
  first.slot_count = d + 2;
  first.vertex_count = 1;
  const int id = geometry.add_vertices(1);
  first.vertices = {id};
  first.incidence = {bit_of(d + 1) - 2};
  Polytope second = first;
  insert(second.slots_at(0), d + 1);
  geometry.record(id)[kRadius] = 2;
  geometry.record(id)[kCoordinates + d] = 1;

  std::vector<VertexSnapshot> views;
  geometry.settle(first, 0);
  views.push_back(snapshot(geometry, second, 0, d + 1));
  geometry.mark_degenerate(id);
  views.push_back(snapshot(geometry, second, 0, d + 1));
  geometry.tighten(first, 0, true);
  views.push_back(snapshot(geometry, second, 0, d + 1));
  return views;
}

}  // namespace

void register_snapshots(py::module_& module) {
  module.def("settled", [](const Walk& walk) { return walk.result.tally.settled; });
  module.def("share_vertex", &share_vertex, Released());
  module.def("snapshots", &snapshots, py::arg("walk"), py::arg("sharpen"), py::arg("skipped") = 0,
             Released());
}

}  // namespace polyregions
