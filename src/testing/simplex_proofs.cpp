// Lets tests hold the proofs of the simplex cell against rationals.
#include <algorithm>

#include "bindings.hpp"
#include "bounds/refutation.hpp"
#include "simplex/image_program.hpp"
#include "simplex/projection.hpp"

namespace polyregions {
namespace {

// A form comes with its error.
using Estimate = std::pair<std::vector<double>, double>;

// The sign, at the point as it is after being pulled into the box.
std::pair<ProvedSign, std::vector<double>> sign_in_box(const Estimate& form, std::vector<double> point,
                                                       const Bounds& lower, const Bounds& upper) {
  const size_t size = point.size();
  if (form.first.size() != size + 1 || lower.size() != size || upper.size() != size) {
    throw py::value_error("the lengths disagree");
  }
  FloatRow row;
  if (!row.assign(form.first, form.second)) return {ProvedSign::unknown, point};
  point.resize(row.slopes.size());
  const double reach = FloatBox(lower, upper).pull_inside(point.data());
  return {row.sign_at(point.data(), reach), {point.begin(), point.begin() + size}};
}

bool proved_one_sided(const Estimate& form, const Bounds& lower, const Bounds& upper) {
  if (form.first.size() != lower.size() + 1 || upper.size() != lower.size())
    throw py::value_error("the lengths disagree");
  FloatRow row;
  return row.assign(form.first, form.second) && FloatBox(lower, upper).keeps_sign(row);
}

// Whether intervals and elimination prove it. The first `cancelled` coordinates are to drop out.
std::pair<bool, bool> proved_empty(const std::vector<Estimate>& forms, const std::vector<double>& weights,
                                   size_t cancelled, const Bounds& lower, const Bounds& upper) {
  const auto fits = [&](const Estimate& form) { return form.first.size() == lower.size() + 1; };
  if (forms.empty() || !std::ranges::all_of(forms, fits) || weights.size() != forms.size() ||
      upper.size() != lower.size() || cancelled > lower.size()) {
    throw py::value_error("the lengths disagree");
  }
  std::vector<FloatRow> rows(forms.size());
  std::vector<const FloatRow*> pointers;
  Refutation refutation;
  for (size_t i = 0; i < forms.size(); ++i) {
    if (!rows[i].assign(forms[i].first, forms[i].second)) return {false, false};
    pointers.push_back(&rows[i]);
    refutation.shares.push_back({int(i), weights[i]});
  }
  for (size_t j = 0; j < cancelled; ++j) refutation.cancelled.push_back(int(j));
  RefutationChecker checker(lower, upper);
  return {checker.holds_by_intervals(refutation, pointers),
          checker.holds_by_elimination(refutation, pointers, int(lower.size()))};
}

// Whether the forms are all positive somewhere in the box, if its image under the `axes` proves either. Then
// whether it proves that the first form has one sign.
std::pair<std::optional<bool>, bool> proved_in_image(const std::vector<Estimate>& forms,
                                                     const std::vector<Estimate>& axes, const Bounds& lower,
                                                     const Bounds& upper) {
  const auto rows_of = [&](const std::vector<Estimate>& estimates) {
    std::vector<FloatRow> rows(estimates.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      const auto& [form, error] = estimates[i];
      if (form.size() != lower.size() + 1 || !rows[i].assign(form, error)) throw py::value_error("bad form");
    }
    return rows;
  };
  if (forms.empty() || upper.size() != lower.size() || axes.size() > kMostImageDimensions)
    throw py::value_error("the lengths disagree");
  BoxImage image(FloatBox(lower, upper), rows_of(axes));
  ImageProgram program;
  program.reset(image);
  std::vector<ImageRow> rows(forms.size());
  std::vector<const ImageRow*> pointers;
  for (const FloatRow& row : rows_of(forms)) {
    image.project(row, rows[pointers.size()]);
    program.add_row(*pointers.emplace_back(&rows[pointers.size()]));
  }
  ImageVector witness;
  int calls = 0;
  const auto verdict = program.solve(image, pointers, witness, calls);
  std::optional<bool> has_interior;
  if (verdict != ImageProgram::Verdict::unknown) has_interior = verdict == ImageProgram::Verdict::interior;
  return {has_interior, rows[0].sign_on_box() != ProvedSign::unknown};
}

RationalVector project_for_python(std::vector<IntegerVector> rows, Bounds lower, Bounds upper, int guesses) {
  return project_origin({std::move(rows), std::move(lower), std::move(upper)}, guesses);
}

}  // namespace

void register_simplex_proofs(py::module_& module) {
  py::enum_<ProvedSign>(module, "ProvedSign")
      .value("negative", ProvedSign::negative)
      .value("unknown", ProvedSign::unknown)
      .value("positive", ProvedSign::positive);
  module.def("proved_sign", &sign_in_box, FloatGuard());
  module.def("proved_one_sided", &proved_one_sided, FloatGuard());
  module.def("proved_empty", &proved_empty, FloatGuard());
  module.def("proved_in_image", &proved_in_image, FloatGuard());
  module.def("project_origin", &project_for_python, Released());
}

}  // namespace polyregions
