#include "pruning/peak.hpp"

#include <algorithm>

#include "arithmetic/elimination.hpp"
#include "cells/cell_program.hpp"
#include "pruning/program_hull.hpp"

namespace polyregions {
namespace {

// How far the simplex may stray from a row. This only guides it.
constexpr double kStray = 0x1p-44;

// The x with rows x = -constants.
std::optional<RationalVector> root_of(const std::vector<IntegerVector>& rows, IntegerVector constants) {
  negate(constants);
  auto solutions = solve(rows, {std::move(constants)});
  return solutions ? std::optional(std::move(solutions->front())) : std::nullopt;
}

}  // namespace

PeakFinder::PeakFinder(Features& features)
    : features_(features),
      domain_(features.model().domain),
      dimension_(features.model().dimension()),
      box_(domain_.lower, domain_.upper),
      form_(dimension_ + 1) {
  for (int j = 0; box_.bounded && j < dimension_; ++j) {
    for (const Rational* side : {&*domain_.lower[j], &*domain_.upper[j]})
      include_factor(grid_, side->get_den());
  }
}

bool PeakFinder::guess() {
  tableau_.reset(dimension_, box_.outer_lower.data(), box_.outer_upper.data(), box_.outer_lower.data());
  for (const FloatRow& row : rows_) tableau_.add_row(row, 0);
  slopes_ = objective_.slopes;
  for (double& slope : slopes_) slope = -slope;
  const std::span costs(slopes_.data(), dimension_);
  if (simplex_.minimize(tableau_, costs, kStray) != FloatSimplex::Outcome::feasible) return false;
  tight_.clear();
  free_.clear();
  is_upper_.assign(dimension_, false);
  for (int j = 0; j < dimension_; ++j) {
    const Variable variable = tableau_.nonbasic(j);
    if (variable.id >= dimension_) tight_.push_back(variable.id - dimension_);
    if (variable.id < dimension_) is_upper_[variable.id] = variable.value == variable.upper;
  }
  for (int i = 0; i < tableau_.rows(); ++i) {
    if (tableau_.basic(i).id < dimension_) free_.push_back(tableau_.basic(i).id);
  }
  std::ranges::sort(free_);
  return true;
}

BoxFace PeakFinder::guessed_face() const {
  BoxFace face{std::vector<int>(dimension_ + 1, int(free_.size())), IntegerVector(dimension_ + 1)};
  for (int j = 0; j < dimension_; ++j) {
    const Rational& side = *(is_upper_[j] ? domain_.upper : domain_.lower)[j];
    face.multiples[j] = grid_ / side.get_den() * side.get_num();
  }
  for (size_t k = 0; k < free_.size(); ++k) face.columns[free_[k]] = int(k), face.multiples[free_[k]] = grid_;
  face.multiples.back() = grid_;
  return face;
}

bool PeakFinder::holds(std::span<const Rational> free_coordinates) const {
  for (size_t k = 0; k < free_.size(); ++k) {
    const Rational& z = free_coordinates[k];
    if (z < *domain_.lower[free_[k]] || z > *domain_.upper[free_[k]]) return false;
  }
  return true;
}

// On the cell, the objective is at most itself plus the tight cuts times their multipliers y >= 0. That sum
// has no slope along the free coordinates, so it is greatest on the face if every other slope leads to the
// face's side.
bool PeakFinder::sides_are_best(std::span<const Rational> multipliers) {
  Combination sum(slopes_.data(), int(slopes_.size()));
  sum.add(1, objective_);
  for (size_t i = 0; i < tight_.size(); ++i) {
    if (multipliers[i] < 0) return false;
    const FloatRow& row = rows_[tight_[i]];
    sum.add(to_double(multipliers[i] * objective_.scale / row.scale), row);
  }
  const double error = sum.error();
  for (int j = 0; j < dimension_; ++j) {
    if (!((is_upper_[j] ? slopes_[j] : -slopes_[j]) > error) && !std::ranges::binary_search(free_, j))
      return false;
  }
  return true;
}

std::optional<Peak> PeakFinder::find(const Cut& objective, const Cells& cells) {
  if (!box_.bounded || !domain_.rows.empty()) return std::nullopt;
  cells.list_cuts(cuts_);
  rows_.resize(cuts_.size());
  for (size_t i = 0; i < cuts_.size(); ++i) {
    if (!load_row(features_, cuts_[i], form_, rows_[i])) return std::nullopt;
  }
  if (!load_row(features_, objective, form_, objective_) || !guess()) return std::nullopt;

  const BoxFace face = guessed_face();
  ExactForms forms(features_.problem().scales, features_.states().data(), &face);
  const size_t size = free_.size();
  std::vector<IntegerVector> rows, columns(size);
  IntegerVector constants, gains = oriented_form(forms, objective);
  for (const int cut : tight_) {
    IntegerVector& row = rows.emplace_back(oriented_form(forms, cuts_[cut]));
    constants.push_back(row.back());
    row.pop_back();
    for (size_t k = 0; k < size; ++k) columns[k].push_back(row[k]);
  }
  auto vertex = root_of(rows, constants), multipliers = root_of(columns, {gains.begin(), gains.end() - 1});
  if (!vertex || !holds(*vertex)) return std::nullopt;
  const Integer& scale = forms.scale(objective.test.stage);
  for (size_t i = 0; i < size; ++i)
    (*multipliers)[i] *= Rational(forms.scale(cuts_[tight_[i]].test.stage)) / scale;
  if (!sides_are_best(*multipliers)) return std::nullopt;

  vertex->emplace_back(1);
  const IntegerVector on_face = integer_direction(*vertex);
  if (std::ranges::any_of(cuts_, [&](const Cut& cut) { return dot(oriented_form(forms, cut), on_face) < 0; }))
    return std::nullopt;
  Peak peak{Rational(dot(gains, on_face)) / (on_face.back() * scale * grid_), face.multiples};
  for (int j = 0; j <= dimension_; ++j) peak.point[j] *= on_face[face.columns[j]];
  return peak;
}

}  // namespace polyregions
