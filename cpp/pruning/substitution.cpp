// The way back through an Enclosure, from the outputs to the forms that the path knows.
#include <cmath>
#include <ranges>

#include "arithmetic/interrupt.hpp"
#include "kernels/lanes.hpp"
#include "pruning/enclosure.hpp"

namespace polyregions {
namespace {

// What rounding can cost in replacing some forms, times their factors, by what they read. All that a form
// reads, times the weights, has magnitudes that sum to at most its size and its error. The floor is for
// factors that underflow.
POLYREGIONS_CLONED double rounding_charge(const double* factors, const double* sizes, const double* errors,
                                          int width, double roundoff) {
  Lanes charge = {};
  for (int j = 0; j < width; j += kLanes) {
    const Lanes factor = at(factors + j) < 0 ? -at(factors + j) : at(factors + j);
    charge += (roundoff * factor + 0x1p-600) * (at(sizes + j) + at(errors + j));
  }
  return quad::total(charge);
}

POLYREGIONS_FUSED double dot_of(const double* a, const double* b, int width) {
  return quad::dot(a, b, width);
}

// Adds the forms times their factors to `total`, and returns what their errors amount to.
POLYREGIONS_FUSED double add_forms(Block forms, const double* factors, int count, double* total) {
  for (int c = 0; c < forms.length; c += kLanes) {
    Lanes even = {}, odd = {};
    for (int j = 0; j < count; j += 2) {
      even += factors[j] * at(forms[j] + c);
      odd += factors[j + 1] * at(forms[j + 1] + c);
    }
    at(total + c) += even + odd;
  }
  Lanes error = {};
  for (int j = 0; j < count; j += kLanes)
    error += (at(factors + j) < 0 ? -at(factors + j) : at(factors + j)) * at(forms.errors + j);
  return quad::total(error);
}

void clear(Doubles& entries, int count) { std::fill_n(room(entries, count), count, 0); }

}  // namespace

// Throughout, the objective less the level is at most `total_` + `charge` + the sum of factors times true
// values over the nodes that are still to come.
double Enclosure::excess(Objective objective, double level, double enough) {
  if (hull_->empty) return -kInfinity;
  const std::vector<int>& order = orders_[stage_];
  for (const int node : order) clear(levels_[node].factors, model_.nodes[node].width);
  if (objective.plus >= 0) levels_[last_node_].factors[objective.plus] += 1;
  if (objective.minus >= 0) levels_[last_node_].factors[objective.minus] -= 1;
  clear(total_, head_);
  double &weight = total_[model_.dimension()], &constant = total_[hull_->size - 1];
  weight = -level;
  double charge = roundoff_ * std::abs(level) * hull_->reach + kFloor;
  for (const int index : order | std::views::reverse) {
    poll_interrupt_now_and_then();
    const Node& node = model_.nodes[index];
    Level& own = levels_[index];
    const double* factors = own.factors.data();
    charge += rounding_charge(factors, own.sizes.data(), own.errors.data(), node.width, roundoff_);
    if (is_known(index)) {
      charge += add_forms(own.block(), factors, node.width, total_.data());
      continue;
    }
    Level& source = levels_[node.source];
    if (node.is_outputs()) {
      const Stage& stage = model_.stages[node.stage];
      double offset = 0;
      for (int k = 0; k < stage.rank; ++k) {
        for (int unit = 0; unit < stage.units; ++unit) {
          const Relaxation& relaxation = own.relaxations[stage.feature(unit, k)];
          const Line& line = *(factors[unit] > 0 ? &relaxation.above : &relaxation.below);
          source.factors[stage.feature(unit, k)] += factors[unit] * line.slope;
          offset += factors[unit] * line.offset;
        }
      }
      constant += offset;
      continue;
    }
    add_pullback(*node.weights, Weights::as_given, factors, source.sizes.data(), source.factors.data());
    if (node.biases) weight += dot_of(factors, node.biases->rounded(), node.width);
    if (node.addend >= 0) quad::add_multiple(levels_[node.addend].factors.data(), 1, factors, node.width);
  }
  last_charge_ = charge *= kSlack;
  const double upper = hull_->upper(total_.data(), enough - charge);
  const double bound = sum_above(upper, charge);
  return std::isfinite(bound) ? bound : kInfinity;
}

bool Enclosure::copy_last_bound(AffineBound& bound) const {
  if (hull_->empty || !hull_->bounded || !(quad::one_norm(total_.data(), head_) + last_charge_ < 1 / kFloor))
    return false;
  bound.form.assign(total_.begin(), total_.begin() + head_);
  bound.margin = last_charge_;
  return true;
}

// In each region, the output's slope by each form of a node lies within `radii` of `factors`. Adding
// roundoff_ times a factor to its radius covers the roundings of its next use.
void Enclosure::bound_slopes(int output, double* magnitudes) {
  const std::vector<int>& order = orders_[stage_];
  for (const int node : order) {
    clear(levels_[node].factors, model_.nodes[node].width);
    clear(levels_[node].radii, model_.nodes[node].width);
  }
  levels_[last_node_].factors[output] = 1;
  const int dimension = model_.dimension();
  clear(total_, head_);
  std::fill_n(magnitudes, dimension, 0);
  double error = kFloor;
  for (const int index : order | std::views::reverse) {
    poll_interrupt_now_and_then();
    const Node& node = model_.nodes[index];
    Level& own = levels_[index];
    double *factors = own.factors.data(), *radii = own.radii.data();
    for (int j = 0; j < node.width; ++j)
      radii[j] = (radii[j] + roundoff_ * std::abs(factors[j])) * kSlack + kFloor;
    if (is_known(index)) {
      for (int j = 0; j < node.width; ++j) {
        const double* form = own.block()[j];
        quad::add_multiple(total_.data(), factors[j], form, head_);
        for (int c = 0; c < dimension; ++c) magnitudes[c] += radii[j] * std::abs(form[c]);
        error += (std::abs(factors[j]) + radii[j]) * own.errors[j];
      }
      continue;
    }
    Level& source = levels_[node.source];
    if (node.is_outputs()) {
      const Stage& stage = model_.stages[node.stage];
      for (int k = 0; k < stage.rank; ++k) {
        for (int unit = 0; unit < stage.units; ++unit) {
          const int feature = stage.feature(unit, k);
          const auto [least, most] = own.relaxations[feature].slopes;
          source.factors[feature] += factors[unit] * ((least + most) / 2);
          source.radii[feature] += std::abs(factors[unit]) * ((most - least) / 2) +
                                   radii[unit] * std::max(std::abs(least), std::abs(most));
        }
      }
      continue;
    }
    add_pullback(*node.weights, Weights::as_given, factors, source.sizes.data(), source.factors.data());
    add_pullback(*node.weights, Weights::magnitudes, radii, source.sizes.data(), source.radii.data());
    if (node.addend < 0) continue;
    quad::add_multiple(levels_[node.addend].factors.data(), 1, factors, node.width);
    quad::add_multiple(levels_[node.addend].radii.data(), 1, radii, node.width);
  }
  for (int c = 0; c < dimension; ++c) magnitudes[c] = (std::abs(total_[c]) + magnitudes[c] + error) * kSlack;
}

}  // namespace polyregions
