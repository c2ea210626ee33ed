#include "regions/map_comparison.hpp"

#include "arithmetic/interrupt.hpp"
#include "regions/outputs.hpp"

namespace polyregions {

MapComparison::MapComparison(const Problem& problem)
    : model_(problem.model), first_(problem), second_(problem), reached_(model_.nodes.size()) {}

// A form can differ only if it reads one that does, or is the output of a unit whose state does.
bool MapComparison::changes_reach_outputs(std::span<const State> first, std::span<const State> second) {
  const auto has_change = [&](int node) { return node >= 0 && !reached_[node].empty(); };
  const auto is_reached = [&](int node, int form) { return has_change(node) && reached_[node][form]; };
  for (size_t index = 0; index < model_.nodes.size(); ++index) {
    const Node& node = model_.nodes[index];
    std::vector<char>& own = reached_[index];
    own.clear();
    const auto mark = [&](int form) {
      own.resize(node.width);
      own[form] = true;
    };
    if (node.is_outputs()) {
      const Stage& stage = model_.stages[node.stage];
      for (int unit = 0; unit < stage.units; ++unit) {
        const State state = first[stage.first_unit + unit];
        const bool passes_change =
            !stage.silent(unit, state) && is_reached(node.source, stage.chosen(unit, state));
        if (passes_change || state != second[stage.first_unit + unit]) mark(unit);
      }
    } else if (has_change(node.source) || has_change(node.addend)) {
      for (int form = 0; form < node.width; ++form) {
        if (form % 256 == 255) poll_interrupt();
        bool differs = is_reached(node.addend, form);
        node.weights->for_each_term(form,
                                    [&](int column, size_t) { differs |= is_reached(node.source, column); });
        if (differs) mark(form);
      }
    }
  }
  return has_change(model_.stages.back().node);
}

bool MapComparison::are_equal(std::span<const State> first, std::span<const State> second) {
  poll_interrupt();
  if (!changes_reach_outputs(first, second)) return true;
  Features &a = first_.enter(first), &b = second_.enter(second);
  for (int output = 0; output < model_.stages.back().units; ++output) {
    if (exact_output(a, output) != exact_output(b, output)) return false;
  }
  return true;
}

}  // namespace polyregions
