#include "regions/outputs.hpp"

#include <stdexcept>

#include "cells/cell_program.hpp"

namespace polyregions {

void check_outputs(const Model& model, std::span<const int> outputs) {
  const auto exists = [&](int output) { return output >= 0 && output < model.stages.back().units; };
  if (outputs.empty() || !std::ranges::all_of(outputs, exists)) throw std::invalid_argument("no such output");
}

IntegerVector exact_output(Features& features, int feature) {
  const Model& model = features.model();
  const int last = model.last_stage();
  if (model.size() <= model.stages[last].rank * model.stages[last].units) {
    const auto form = features.exact().feature(last, feature);
    return {form.begin(), form.end()};
  }

  return features.exact().pull_back(last, feature);
}

RationalVector output_on_chart(Features& features, int feature) {
  const Integer& scale = features.exact().scale(features.model().last_stage());
  RationalVector form;
  for (const Integer& entry : exact_output(features, feature)) form.push_back(Rational(entry) / scale);
  return features.model().coordinates.form_to_chart(form);
}

IntegerVector row_on_chart(Features& features, const Cut& cut) {
  const IntegerVector form = oriented_form(features.exact(), cut);
  return integer_direction(
      features.model().coordinates.form_to_chart(RationalVector(form.begin(), form.end())));
}

}  // namespace polyregions
