#include "measures/ruler.hpp"

#include <numeric>

#include "arithmetic/interrupt.hpp"

namespace polyregions {

Ruler::Ruler(const Model& model, const Gauge& gauge) : model_(model), gauge_(gauge) {
  RationalVector point = gauge.centre;
  point.emplace_back(1);
  centre = model.coordinates.point_from_chart(point);
}

MeasuredPoint Ruler::measure(RationalVector point) const {
  RationalVector step;
  point.resize(model_.dimension());
  for (size_t j = 0; j < point.size(); ++j) step.push_back(point[j] - gauge_.centre[j]);
  for (const RationalVector& form : gauge_.slant)
    step.push_back(std::inner_product(form.begin(), form.end(), step.begin(), Rational()));
  return {size_of(step, norm()), std::move(point)};
}

// The program's variables are steps from the centre: first the chart's, and then the slanted ones.
std::optional<MeasuredPoint> Ruler::nearest_in(const Inequalities& cell,
                                               const std::optional<Rational>& below) const {
  const std::vector<double>& scale = model_.coordinates.scale;
  const size_t n = scale.size(), size = n + gauge_.slant.size();
  const int top = std::max(0, std::ilogb(std::ranges::max(scale)));
  Inequalities steps{{}, decltype(cell.lower)(size), decltype(cell.upper)(size)};
  for (size_t j = 0; j < n; ++j) {
    const Rational offset = model_.coordinates.centre[j] - gauge_.centre[j];
    if (cell.lower[j]) steps.lower[j] = *cell.lower[j] * scale[j] + offset;
    if (cell.upper[j]) steps.upper[j] = *cell.upper[j] * scale[j] + offset;
  }
  for (const IntegerVector& row : cell.rows) {
    poll_interrupt_now_and_then();
    if (is_zero({row.data(), row.size() - 1})) continue;
    IntegerVector& own = steps.rows.emplace_back(size + 1);
    for (size_t j = 0; j < n; ++j) own[j] = row[j] * centre.back() << (top - std::ilogb(scale[j]));
    own.back() = dot(row, centre) << top;
    make_primitive(own);
  }
  std::vector<IntegerVector> equations;
  for (RationalVector form : gauge_.slant) {
    form.resize(size + 1);
    form[n + equations.size()] = -1;
    equations.push_back(integer_direction(form));
  }
  std::optional<RationalVector> point = nearest_point(std::move(steps), std::move(equations), norm(), below);
  if (!point) return std::nullopt;
  for (size_t j = 0; j < n; ++j) (*point)[j] += gauge_.centre[j];
  return measure(std::move(*point));
}

}  // namespace polyregions
