#include "regions/membership.hpp"

#include "bounds/vertices.hpp"
#include "cells/pattern_cuts.hpp"

namespace polyregions {

bool is_well_inside(Features& features, std::span<const Integer> point) {
  std::vector<double> record(kCoordinates + point.size()), form(point.size());
  record[kRadius] = round_direction(point, &record[kCoordinates]);
  return all_cuts(features.model(), features.states(), [&](const Cut& cut) {
    const double error = features.load(cut.test, form.data());
    if (error == 0) return true;
    const ProvedSign proved = evaluate(form, error, record.data()).sign;
    if (proved != ProvedSign::unknown) return side_of(proved) == side_of(cut);
    const auto exact = features.exact().form(cut.test);
    if (is_zero(exact)) return true;
    return sgn(dot(exact, point)) == (cut.positive ? 1 : -1);
  });
}

}  // namespace polyregions
