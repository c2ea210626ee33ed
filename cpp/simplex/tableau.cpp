#include "simplex/tableau.hpp"

#include <algorithm>

namespace polyregions {

void Tableau::reset(int dimension, const double* lower, const double* upper, const double* point) {
  width_ = quad::padded(dimension);
  entries_.assign(size_t(kRows) * width_, 0);
  ids_.resize(dimension);
  basics_.clear();
  for (int j = 0; j < dimension; ++j)
    set_nonbasic(j, {std::min(std::max(point ? point[j] : 0, lower[j]), upper[j]), lower[j], upper[j], j});
}

// Writes how a form in the first few variables changes with each column, and returns its value.
POLYREGIONS_CLONED double Tableau::express(const double* form, int variables, double* slopes) const {
  for (int j = 0, count = columns(); j < count; ++j) slopes[j] = ids_[j] < variables ? form[ids_[j]] : 0;
  double value = quad::dot(slopes, values(), width_);
  const Variable* const basics = basics_.data();
  const double* const first = row(0);
  const auto is_read = [&](int i) { return basics[i].id < variables; };
  quad::with_width(width_, [&](auto width) __attribute__((always_inline)) {
    quad::for_each_chosen(rows(), is_read, [&](int i) __attribute__((always_inline)) {
      value += form[basics[i].id] * basics[i].value;
      quad::add_multiple(slopes, form[basics[i].id], first + size_t(i) * width, width);
    });
  });
  return value;
}

void Tableau::add_row(const double* form, double constant, double lower) {
  entries_.resize(entries_.size() + width_);
  const double value = express(form, columns(), array(kRows + rows())) + constant;
  basics_.push_back({value, lower, kInfinity, columns() + rows()});
}

void Tableau::set_costs(std::span<const double> costs) {
  express(costs.data(), int(costs.size()), array(kCosts));
}

void Tableau::set_nonbasic(int column, const Variable& variable) {
  array(kValues)[column] = variable.value;
  array(kLowers)[column] = variable.lower;
  array(kUppers)[column] = variable.upper;
  ids_[column] = variable.id;
}

void Tableau::write_point(double* point) const {
  const int dimension = columns();
  quad::for_each_chosen(
      dimension, [&](int j) { return ids_[j] < dimension; }, [&](int j) { point[ids_[j]] = values()[j]; });
  quad::for_each_chosen(
      rows(), [&](int i) { return basics_[i].id < dimension; },
      [&](int i) { point[basics_[i].id] = basics_[i].value; });
}

bool Tableau::read_refutation(int culprit, Refutation& refutation) const {
  constexpr double kLeastWeight = 0x1p-36;  // lighter shares are taken for rounding errors
  using Share = Refutation::Share;
  auto& [shares, cancelled] = refutation;
  const int dimension = columns();
  const Variable& stuck = basic(culprit);
  const double sign = stuck.value < stuck.lower ? -1 : 1;
  shares.clear();
  if (stuck.id >= dimension) shares.push_back({stuck.id - dimension, 1});
  const double* const slopes = row(culprit);
  const auto holds_back = [&](int j) { return bool(int(ids_[j] >= dimension) & int(sign * slopes[j] > 0)); };
  quad::for_each_chosen(dimension, holds_back,
                        [&](int j) { shares.push_back({ids_[j] - dimension, sign * slopes[j]}); });
  if (shares.empty()) return false;
  std::swap(shares[0], *std::ranges::max_element(shares, {}, &Share::weight));
  const double heaviest = shares[0].weight;
  for (Share& share : shares) share.weight /= heaviest;
  std::erase_if(shares, [](const Share& share) { return !(share.weight > kLeastWeight); });

  cancelled.clear();
  for (int i = 0; i < rows(); ++i) {
    if (i != culprit && basic(i).id < dimension) cancelled.push_back(basic(i).id);
  }
  return !shares.empty();
}

void Tableau::move(int column, double value) {
  const double step = value - values()[column];
  array(kValues)[column] = value;
  for (int i = 0; i < rows(); ++i) basics_[i].value += step * row(i)[column];
}

POLYREGIONS_CLONED void Tableau::move_all(double* targets) {
  double *const own = array(kValues), *const steps = targets;
  for (int j = 0, width = width_; j < width; j += kLanes) {
    const Lanes target = at(targets + j);
    at(steps + j) = target - at(own + j);
    at(own + j) = target;
  }
  for (int i = 0; i < rows(); ++i) basics_[i].value += quad::dot(steps, row(i), width_);
}

POLYREGIONS_CLONED void Tableau::pivot(int row, int column, double value) {
  const int count = rows();
  double* const solved = array(kRows + row);
  const double inverse = 1 / solved[column], step = (value - basics_[row].value) * inverse;
  Variable* const basics = basics_.data();
  quad::with_width(width_, [&](auto width) __attribute__((always_inline)) {
    for (int j = 0; j < width; j += kLanes) at(solved + j) *= -inverse;
    // Returns how the other row changed with the column.
    const auto substitute = [&](double* other) __attribute__((always_inline)) {
      const double slope = other[column];
      if (slope != 0) {
        quad::add_multiple(other, slope, solved, width);
        other[column] = slope * inverse;
      }
      return slope;
    };
    double* other = costs();
    substitute(other);
    for (int i = 0; i < count; ++i) {
      other += width;
      if (i != row) basics[i].value += substitute(other) * step;
    }
  });
  solved[column] = inverse;

  Variable entering = nonbasic(column), leaving = basics[row];
  entering.value += step;
  leaving.value = value;
  basics[row] = entering;
  set_nonbasic(column, leaving);
}

}  // namespace polyregions
