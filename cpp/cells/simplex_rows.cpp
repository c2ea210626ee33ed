#include "cells/simplex_rows.hpp"

#include <limits>
#include <numeric>

namespace polyregions {
namespace {

// The error that a row may have beyond the rounding of its own sums, which no rung removes.
constexpr double kAccuracy = 0x1p-36;

}  // namespace

SimplexRows::SimplexRows(Features& features, FilterStatistics& statistics)
    : features_(features), model_(features.model()), statistics_(statistics), form_(model_.size()) {}

bool SimplexRows::load(const Test& test, FloatRow& row) {
  if (!features_.certified()) {
    features_.load(test, form_.data());
    return row.assign(form_, 0);
  }
  do {
    const double error = features_.load(test, form_.data());
    if (error == 0) return false;
    if (row.assign(form_, error) && row.is_accurate(kAccuracy, model_.size())) {
      row.through_origin = model_.stages[test.stage].homogeneous;
      return true;
    }
    ++statistics_.undecided;
  } while (features_.sharpen(test.stage));
  ++statistics_.exact;
  return row.assign(features_.exact().form(test));
}

void SimplexRows::load_exactly(const Cut& cut, IntegerVector& form) {
  const std::span<const Integer> exact = features_.exact().form(cut.test);
  form.assign(exact.begin(), exact.end());
  if (!cut.positive) negate(form);
}

State SimplexRows::leader_at(int stage, int unit, const double* point) {
  State leader = 0;
  double highest = -std::numeric_limits<double>::infinity();
  for (State k = 0; k < model_.stages[stage].rank; ++k) {
    features_.load({stage, model_.stages[stage].feature(unit, k)}, form_.data());
    const double value = std::inner_product(form_.begin(), form_.end() - 1, point, form_.back());
    if (value > highest) leader = k, highest = value;
  }
  return leader;
}

}  // namespace polyregions
