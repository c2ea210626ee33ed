#include "questions/patterns.hpp"

#include "arithmetic/interrupt.hpp"
#include "search/locator.hpp"

namespace polyregions {
namespace {

class PatternLister final : public RunVisitor<Patterns> {
 public:
  void visit(Features& features, Cells&) override { add_pattern(features, current()); }
};

// With more inputs, a form of them all costs more than a model for each point.
constexpr int kMostInputsInForms = 32;

// A line through the point, along which each input changes at a different rate. So forms that the weights
// alone make zero or equal on this line are so on the whole space.
Chart line_through(const RationalVector& point) {
  Chart line{
      {int(point.size()), 2, {0}, {}, Numbers(2 * point.size())}, {std::nullopt}, {std::nullopt}, {}, {0}};
  for (size_t i = 0; i < point.size(); ++i) {
    poll_interrupt_now_and_then();
    line.embedding.indices.insert(line.embedding.indices.end(), {0, 1});
    line.embedding.starts.push_back(int64_t(2 * i + 2));
    line.embedding.entries.set(2 * i, double(i + 1) * 0x1p-48);
    line.embedding.entries.set(2 * i + 1, Number(point[i]));
  }
  return line;
}

}  // namespace

void add_pattern(const Features& features, Patterns& patterns) {
  const size_t size = patterns.length = features.model().pattern_size();
  patterns.entries.resize(++patterns.count * size);
  features.model().write_pattern(features.states(), std::span(patterns.entries).last(size));
}

std::vector<Run<Patterns>> list_patterns(Walk& walk) { return ordered_runs(walk.visit<PatternLister>()); }

Patterns patterns_at(const Network& network, const Chart& space, std::vector<RationalVector> points) {
  const auto is_input = [&](const RationalVector& point) { return int(point.size()) == network.inputs; };
  if (!std::ranges::all_of(points, is_input)) throw std::invalid_argument("a point has the wrong length");
  Patterns patterns;
  if (network.inputs > kMostInputsInForms) {
    for (const RationalVector& point : points) {
      const Problem problem(network, line_through(point), {});
      add_pattern(Locator(problem, PointCell::Axes::input).locate({{0, 1}}), patterns);
    }
    return patterns;
  }
  const Problem problem(network, space, {});
  Locator locator(problem);
  for (RationalVector& point : points) {
    poll_interrupt();
    point.emplace_back(1);
    add_pattern(locator.locate({problem.model.coordinates.point_from_chart(point)}), patterns);
  }
  return patterns;
}

}  // namespace polyregions
