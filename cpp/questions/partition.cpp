#include "questions/partition.hpp"

#include "regions/adjacency.hpp"
#include "regions/outputs.hpp"

namespace polyregions {
namespace {

double* append(std::vector<double>& numbers, size_t count) {
  numbers.resize(numbers.size() + count);
  return numbers.data() + numbers.size() - count;
}

}  // namespace

void PartitionRecorder::visit(Features& features, Cells& cells) {
  const std::span<const Cut> cuts = table.record(features, cells);
  record_map(features);
  VertexCells* listed = cells.vertices();
  if (listed && model_.dimension() <= kMostDimensionsWithShapes) record_shape(*listed, cuts);
}

void PartitionRecorder::record_map(Features& features) {
  const int last = model_.last_stage(), dimension = model_.dimension();

  for (int output = 0; output < model_.stages[last].units; ++output) {
    double *slopes = append(jacobians, dimension), &offset = offsets.emplace_back();
    const auto estimate = [&] { return chart_.write_form(features.table(last), output, slopes, offset); };
    if (estimate() || (features.sharpen(last) && estimate())) continue;
    const RationalVector form = output_on_chart(features, output);
    std::transform(form.begin(), form.end() - 1, slopes, to_double);
    offset = to_double(form.back());
  }
}

void PartitionRecorder::record_shape(VertexCells& cells, std::span<const Cut> cuts) {
  const int dimension = model_.dimension();
  if (!shape_) volume_.emplace(model_, shape_.emplace(model_, tolerance_), tolerance_);
  shape_->start(cells);
  for (size_t line = 0; volumes.empty() && line < cells.polytope().lines.size(); ++line) {
    shape_->write_line(int(line), append(lines, dimension));
  }
  volumes.push_back(volume_->measure());
  const std::span<const int> order = shape_->order();
  vertex_counts.push_back(int(order.size()));
  double* point = append(vertices, order.size() * dimension);
  for (const int vertex : order) {
    shape_->write_vertex(vertex, point);
    is_ray.push_back(cells.polytope().is_ray(vertex));
    point += dimension;
  }
  if (dimension != 2) return;
  for (const Cut& cut : cuts) record_ends(cells, order, cut);
}

void PartitionRecorder::record_ends(VertexCells& cells, std::span<const int> order, const Cut& cut) {
  const Polytope& polygon = cells.polytope();
  int first = -1, second = -1;
  for (int position = 0; position < int(order.size()); ++position) {
    for_each_member(polygon.slots_at(order[position]), polygon.words(), [&](int slot) {
      if (cells.geometry().test_of(polygon.slots[slot].constraint) != cut.test) return;
      second = position;
      if (first < 0) first = position;
    });
  }
  if (second > first + 1) std::swap(first, second);  // the edge that closes the cycle
  cut_ends.insert(cut_ends.end(), {first, second});
}

PartitionTable::PartitionTable(std::shared_ptr<Problem> problem,
                               std::span<PartitionRecorder* const> recorders)
    : problem_(std::move(problem)) {
  std::vector<RegionTable*> parts;
  for (PartitionRecorder* recorder : recorders) parts.push_back(&recorder->table);
  table_ = RegionTable::join(parts);
  const Model& model = problem_->model;
  for (int i = 0; i < model.pattern_size(); ++i) positions_.resize(model.pattern_starts[i + 1], i);
}

std::vector<std::array<int64_t, 4>> PartitionTable::shared_facets(CellKind cells) const {
  std::vector<std::array<int64_t, 4>> rows;
  const auto add = [&](const SharedFacet& facet, std::span<const State>) {
    const int position = position_of(table_.cuts().items[facet.cut].unit);
    // They come by region, so each sinks past a few others at most.
    auto at = rows.insert(rows.end(),
                          std::array<int64_t, 4>{facet.region, facet.neighbor, position, int64_t(facet.cut)});
    for (; at != rows.begin() && at[-1] > *at; --at) std::iter_swap(at, at - 1);
  };
  for_each_shared_facet(*problem_, table_, cells, [](int, int) { return true; }, add);
  return rows;
}

}  // namespace polyregions
