#include "regions/explorer.hpp"

#include "cells/pattern_cuts.hpp"
#include "regions/membership.hpp"
#include "regions/outline.hpp"
#include "regions/outputs.hpp"
#include "search/locator.hpp"
#include "search/replay.hpp"

namespace polyregions {
namespace {

std::vector<State> states_of(const Model& model, std::span<const State> pattern) {
  if (!has_classes(model)) return model.states_of(pattern);
  if (pattern.empty()) throw std::invalid_argument("the pattern names no class");
  std::vector<State> states = model.states_of(pattern.first(pattern.size() - 1));
  states.back() = pattern.back();
  return states;
}

Pattern pattern_of(const Features& features) {
  Pattern pattern(features.model().pattern_size());
  features.model().write_pattern(features.states(), pattern);
  return pattern;
}

}  // namespace

std::pair<Pattern, bool> find_region(const Problem& problem, const std::vector<RationalVector>& vectors) {
  std::vector<IntegerVector> placed;
  for (const RationalVector& vector : vectors)
    placed.push_back(problem.model.coordinates.point_from_chart(vector));
  Locator locator(problem);
  Features& features = locator.locate(placed);
  return {pattern_of(features), !is_well_inside(features, placed[0])};
}

std::vector<RationalVector> region_outputs(const Problem& problem, const Pattern& pattern) {
  Replay replay(problem);
  Features& features = replay.enter(states_of(problem.model, pattern));
  std::vector<RationalVector> forms;
  for (int i = 0; i < problem.model.stages.back().units; ++i) forms.push_back(output_on_chart(features, i));
  return forms;
}

std::vector<IntegerVector> region_rows(const Problem& problem, const Pattern& pattern, CellKind cells,
                                       std::span<const Cut> tight) {
  Replay replay(problem);
  Features& features = replay.enter(states_of(problem.model, pattern));
  std::vector<IntegerVector> rows;
  for (const Cut& cut : Outline(features, cells).cuts()) rows.push_back(row_on_chart(features, cut));
  for (const Cut& cut : tight) rows.push_back(row_on_chart(features, {cut.test, !cut.positive}));
  return rows;
}

std::vector<Pattern> region_neighbors(const Problem& problem, const Pattern& pattern, CellKind cells) {
  const std::vector<State> states = states_of(problem.model, pattern);
  Replay replay(problem);
  std::vector<Pattern> neighbors;
  for (const Cut& facet : Outline(replay.enter(states), cells).facets()) {
    replay.enter(states);
    neighbors.push_back(pattern_of(replay.cross(facet)));
  }
  return neighbors;
}

}  // namespace polyregions
