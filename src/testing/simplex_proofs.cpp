// Lets tests hold the proofs of the simplex cell against rationals.

#include "bindings.hpp"
#include "bounds/refutation.hpp"
#include "simplex/image_program.hpp"
#include "simplex/nearest_point.hpp"

namespace polyregions {
namespace {

// A form comes with its error.
using Estimate = std::pair<std::vector<double>, double>;

// Nothing if floats cannot hold one of them.
std::optional<std::vector<FloatRow>> rows_of(const std::vector<Estimate>& forms, const Bounds& lower,
                                             const Bounds& upper) {
  std::vector<FloatRow> rows;
  for (const auto& [form, error] : forms) {
    if (form.size() != lower.size() + 1 || upper.size() != lower.size())
      throw py::value_error("the lengths disagree");
    if (!rows.emplace_back().assign(form, error)) return std::nullopt;
  }
  return rows;
}

// The sign, at the point as it is after being pulled into the box.
std::pair<ProvedSign, std::vector<double>> sign_in_box(const Estimate& form, std::vector<double> point,
                                                       const Bounds& lower, const Bounds& upper) {
  const size_t size = point.size();
  if (size != lower.size()) throw py::value_error("the lengths disagree");
  const auto rows = rows_of({form}, lower, upper);
  if (!rows) return {ProvedSign::unknown, point};
  point.resize(quad::padded(int(size)));
  const double reach = FloatBox(lower, upper).pull_inside(point.data());
  const FloatRow* const row = &rows->front();
  const ProvedSign sign = row->sign_at(point.data(), reach);
  if (are_positive_at({&row, 1}, point.data(), reach) != (sign == ProvedSign::positive))
    throw std::logic_error("the check of a witness disagrees with the sign");
  return {sign, {point.begin(), point.begin() + size}};
}

bool proved_one_sided(const Estimate& form, const Bounds& lower, const Bounds& upper) {
  const auto rows = rows_of({form}, lower, upper);
  return rows && FloatBox(lower, upper).keeps_sign(rows->front());
}

// Whether intervals and elimination prove it. The first `cancelled` coordinates are to drop out.
std::pair<bool, bool> proved_empty(const std::vector<Estimate>& forms, const std::vector<double>& weights,
                                   size_t cancelled, const Bounds& lower, const Bounds& upper) {
  if (forms.empty() || weights.size() != forms.size() || cancelled > lower.size())
    throw py::value_error("the lengths disagree");
  const auto rows = rows_of(forms, lower, upper);
  if (!rows) return {false, false};
  std::vector<const FloatRow*> pointers;
  Refutation refutation;
  for (size_t i = 0; i < forms.size(); ++i) {
    pointers.push_back(&rows->at(i));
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
  const auto in_box = rows_of(forms, lower, upper), spanning = rows_of(axes, lower, upper);
  if (forms.empty() || !in_box || !spanning || axes.size() > kMostImageDimensions)
    throw py::value_error("bad forms");
  BoxImage image(FloatBox(lower, upper), *spanning);
  ImageProgram program;
  program.reset(image);
  std::vector<ImageRow> rows(forms.size());
  std::vector<const ImageRow*> pointers;
  for (const FloatRow& row : *in_box) {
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
