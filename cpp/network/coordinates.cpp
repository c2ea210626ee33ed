#include "network/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arithmetic/elimination.hpp"
#include "arithmetic/memory.hpp"
#include "network/exact_forms.hpp"
#include "network/float_forms.hpp"

namespace polyregions {
namespace {

// Of all the forms of the first nodes.
double count_coefficients(const Model& model, int nodes) {
  double forms = 0;
  for (int node = 0; node < nodes; ++node) forms += model.nodes[node].width;
  return forms * model.size();
}

// Whether a node is the last that depends on no state, on some way from the coordinates to a stage.
bool is_entrance(const Model& model, int index) {
  const auto is_deeper = [&](int reader) { return model.nodes[reader].depth > 0; };
  return std::ranges::any_of(model.nodes[index].readers, is_deeper) ||
         std::ranges::count(model.stages, index, &Stage::node) > 0;
}

// Enough of the `free` axes to tell apart all points that the network or the domain tells apart.
std::vector<int> noticed_axes(const Chart& chart, const Model& model, const std::vector<int>& free) {
  constexpr const char* kPurpose = "finding the directions that the network reads";
  require_memory(sizeof(Integer) * count_coefficients(model, model.first_node(1)), kPurpose);
  MemoryMeter memory(kPurpose);
  std::vector<IntegerVector> columns(free.size());
  // Usually the first few rows prove that all the axes are needed.
  size_t next_trial = free.size();
  const auto completes_rank = [&](std::span<const Integer> row) {
    if (std::ranges::all_of(free, [&](int axis) { return row[axis] == 0; })) return false;
    memory.add(64.0 * double(free.size()));
    for (size_t j = 0; j < free.size(); ++j) columns[j].push_back(row[free[j]]);
    if (columns[0].size() < next_trial) return false;
    next_trial *= 4;
    return spanning_subset(columns).size() == free.size();
  };
  if (std::ranges::any_of(chart.rows, completes_rank)) return free;
  const IntegerScales scales(model);
  ExactForms forms(scales, nullptr);
  for (int node = 0; node < model.first_node(1); ++node) {
    for (int row = 0, width = is_entrance(model, node) ? model.nodes[node].width : 0; row < width; ++row) {
      if (completes_rank(forms.row(node, row))) return free;
    }
  }
  std::vector<int> axes;
  for (const int index : spanning_subset(columns)) axes.push_back(free[index]);
  return axes;
}

void set_axes(std::vector<int> axes, Coordinates& coordinates) {
  coordinates.axes = std::move(axes);
  coordinates.scale.assign(coordinates.axes.size(), 1);
  coordinates.positions.assign(coordinates.centre.size(), -1);
  for (size_t j = 0; j < coordinates.axes.size(); ++j) coordinates.positions[coordinates.axes[j]] = int(j);
}

// A branch and bound makes no forms, and its box is best about as wide along each axis.
std::vector<double> scale_of_box(const Chart& chart) {
  std::vector<double> scale;
  for (int j = 0; j < chart.dimension(); ++j) {
    const double width = chart.lower[j] && chart.upper[j] ? to_double(*chart.upper[j] - *chart.lower[j]) : 1;
    scale.push_back(std::isnormal(width) ? std::ldexp(1, std::ilogb(width)) : 1);
  }
  return scale;
}

// The distance at which the first stage's kinks typically lie, but no more than the domain's half width.
std::vector<double> choose_scale(const Chart& chart, const Model& model) {
  const Coordinates& coordinates = model.coordinates;
  const int d = int(coordinates.axes.size());
  std::vector<double> mass(d + 1), scale;
  FloatForms forms(model, select_kernels(model.size(), false), nullptr);
  for (int node = 0; node <= model.stages[0].node; ++node) forms.update(node, 1);
  const auto [entries, size, width] = forms.table(model.stages[0].node);
  for (size_t c = 0; c < size_t(size); ++c) {
    for (int j = 0; j < width; ++j) mass[c] += std::abs(entries[c * width + j]);
  }
  for (int j = 0; j < d; ++j) {
    const int axis = coordinates.axes[j];
    double length = mass[d] > 0 && mass[j] > 0 ? 4 * mass[d] / mass[j] : 1;
    if (chart.lower[axis] && chart.upper[axis]) {
      const double half_width = to_double((*chart.upper[axis] - *chart.lower[axis]) / 2);
      length = std::clamp(length, std::min(half_width / 256, 1.0), half_width);
    } else {
      length = std::clamp(length, 0x1p-16, 0x1p16);
    }
    scale.push_back(std::isnormal(length) ? std::ldexp(1, std::ilogb(length)) : 1);
  }
  return scale;
}

Domain transform_domain(const Chart& chart, const Coordinates& coordinates) {
  Domain domain;
  for (size_t j = 0; j < coordinates.axes.size(); ++j) {
    const int axis = coordinates.axes[j];
    const auto transform = [&](const std::optional<Rational>& bound) -> std::optional<Rational> {
      if (!bound) return std::nullopt;
      return (*bound - coordinates.centre[axis]) / coordinates.scale[j];
    };
    domain.lower.push_back(transform(chart.lower[axis]));
    domain.upper.push_back(transform(chart.upper[axis]));
  }
  for (const IntegerVector& constraint : chart.rows) {
    RationalVector row;
    for (size_t j = 0; j < coordinates.axes.size(); ++j) {
      row.push_back(constraint[coordinates.axes[j]] * Rational(coordinates.scale[j]));
    }
    Rational& constant = row.emplace_back(constraint.back());
    for (int j = 0; j < chart.dimension(); ++j) constant += constraint[j] * coordinates.centre[j];
    domain.rows.push_back(integer_direction(row));
  }
  return domain;
}

}  // namespace

RationalVector choose_centre(const Chart& chart) {
  RationalVector centre(chart.dimension());
  for (int j = 0; j < chart.dimension(); ++j) {
    if (chart.lower[j] && *chart.lower[j] > 0) centre[j] = *chart.lower[j];
    if (chart.upper[j] && *chart.upper[j] < 0) centre[j] = *chart.upper[j];
  }
  const auto excludes_centre = [&](const IntegerVector& row) {
    return std::inner_product(centre.begin(), centre.end(), row.begin(), Rational(row.back())) < 0;
  };
  if (std::ranges::any_of(chart.rows, excludes_centre)) centre = chart.interior;
  for (Rational& entry : centre) {
    const double rounded = to_double(entry);
    entry = std::isfinite(rounded) ? rounded : 0;
  }
  return centre;
}

void require_forms(const Model& model) {
  require_memory(sizeof(double) * count_coefficients(model, int(model.nodes.size())),
                 "the forms of the network's units");
}

void choose_axes(const Chart& chart, const ModelOptions& options, Model& model) {
  std::vector<int> all(chart.dimension()), kept, free;
  std::iota(all.begin(), all.end(), 0);
  for (const int axis : all)
    (!options.drop_unused || options.rectifiers || chart.lower[axis] || chart.upper[axis] ? kept : free)
        .push_back(axis);
  set_axes(std::move(all), model.coordinates);
  if (!free.empty()) {
    std::ranges::copy(noticed_axes(chart, model, free), std::back_inserter(kept));
    std::ranges::sort(kept);
    set_axes(std::move(kept), model.coordinates);
  }
  if (!options.rectifiers) require_forms(model);
  model.coordinates.scale = options.rectifiers ? scale_of_box(chart) : choose_scale(chart, model);
  model.domain = transform_domain(chart, model.coordinates);
}

RationalVector Coordinates::point_to_chart(std::span<const Integer> point) const {
  const bool is_ray = point.back() == 0;
  RationalVector result = is_ray ? RationalVector(centre.size()) : centre;
  for (size_t j = 0; j < axes.size(); ++j) {
    const Rational step = point[j] * Rational(scale[j]);
    result[axes[j]] += is_ray ? step : step / point.back();
  }
  result.emplace_back(is_ray ? 0 : 1);
  return result;
}

IntegerVector Coordinates::point_from_chart(std::span<const Rational> point) const {
  if (point.size() != axes.size() + 1) throw std::invalid_argument("a point has the wrong length");
  RationalVector result;
  for (size_t j = 0; j < axes.size(); ++j) result.push_back((point[j] - centre[j] * point.back()) / scale[j]);
  result.push_back(point.back());
  return integer_direction(result);
}

RationalVector Coordinates::form_to_chart(std::span<const Rational> form) const {
  RationalVector result(form.begin(), form.end());
  for (size_t j = 0; j < axes.size(); ++j) {
    result[j] /= scale[j];
    result.back() -= result[j] * centre[j];
  }
  return result;
}

}  // namespace polyregions
