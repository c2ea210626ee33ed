#include "questions/grid.hpp"

#include <random>

#include "arithmetic/interrupt.hpp"
#include "arithmetic/modular.hpp"
#include "regions/membership.hpp"

namespace polyregions {
namespace {

using Rate = Modulo<0x2545f4914f6cdd3b>;  // near no power of two, since weights often are

std::vector<uint64_t> residues(const Numbers& numbers, const Integer& factor) {
  const uint64_t multiple = Rate::of(factor);
  std::vector<uint64_t> result(numbers.size());
  Numbers::Scratch scratch;
  for (size_t at = 0; at < result.size(); ++at) {
    poll_interrupt_now_and_then();
    result[at] = Rate::multiply_add(multiple, Rate::of(numbers.integer(at, scratch)));
  }
  return result;
}

}  // namespace

GridSampler::GridSampler(const Problem& problem, const RationalVector& lower, const RationalVector& upper,
                         uint64_t resolution)
    : model_(problem.model), resolution_(resolution), locator_(problem) {
  const int dimension = model_.dimension();
  RationalVector numbers(2 * dimension + 1, 1);  // the steps, then the first point
  for (int c = 0; c < dimension; ++c) {
    const Rational scale = model_.coordinates.scale[c];
    numbers[c] = (upper.at(c) - lower.at(c)) / scale / static_cast<unsigned long>(resolution);
    numbers[dimension + c] = (lower[c] - model_.coordinates.centre[c]) / scale + numbers[c] / 2;
  }
  const IntegerVector integers = integer_direction(numbers);
  steps_.assign(integers.begin(), integers.begin() + dimension);
  first_point_.assign(integers.begin() + dimension, integers.end());

  reduce_weights(problem.scales);
  std::mt19937_64 random;
  for (int c = 0; c < dimension; ++c) direction_.push_back(random() % Rate::kPrime);
  for (int i = 0; i < model_.stages.back().units; ++i) output_weights_.push_back(random() % Rate::kPrime);
}

void GridSampler::reduce_weights(const IntegerScales& scales) {
  for (const Node& node : model_.nodes) {
    const IntegerScales::Factors& factors = scales[int(nodes_.size())];
    ResidueNode& reduced = nodes_.emplace_back();
    if (node.weights) reduced.weights[0] = residues(node.weights->weights(), factors.by_terms[0]);
    for (State state = 0; node.is_outputs() && state < 2; ++state)
      reduced.weights[state] = residues(model_.stages[node.stage].slopes[state], factors.by_terms[state]);
    reduced.by_addend = Rate::of(factors.by_start);
    reduced.rates.resize(node.width);
  }
}

void GridSampler::move_to(uint64_t index) {
  point_ = first_point_;
  for (size_t c = 0; c < steps_.size(); ++c, index /= resolution_) {
    mpz_addmul_ui(point_[c].get_mpz_t(), steps_[c].get_mpz_t(), index % resolution_);
  }
}

uint64_t GridSampler::digest(std::span<const State> states) {
  for (size_t index = 0; index < nodes_.size(); ++index) {
    const Node& node = model_.nodes[index];
    ResidueNode& own = nodes_[index];
    const std::vector<uint64_t>& read =
        node.source == Node::kCoordinates ? direction_ : nodes_[node.source].rates;
    if (node.is_outputs()) {
      const Stage& stage = model_.stages[node.stage];
      for (int unit = 0; unit < stage.units; ++unit) {
        const State state = states[stage.first_unit + unit];
        const uint64_t slope = stage.kind == StageKind::hinge ? own.weights[state][unit] : 1;
        own.rates[unit] = Rate::multiply_add(slope, read[stage.chosen(unit, state)]);
      }
      continue;
    }
    for (int form = 0; form < node.width; ++form) {
      poll_interrupt_now_and_then();
      Rate::Wide sum =
          node.addend == Node::kNone ? 0 : Rate::Wide(own.by_addend) * nodes_[node.addend].rates[form];
      node.weights->for_each_term(form, [&](int column, size_t at) {
        sum += Rate::Wide(own.weights[0][at]) * read[column];
        if (sum >> 127) sum %= Rate::kPrime;
      });
      own.rates[form] = uint64_t(sum % Rate::kPrime);
    }
  }
  const std::vector<uint64_t>& outputs = nodes_[model_.stages.back().node].rates;
  uint64_t result = 0;
  for (size_t i = 0; i < output_weights_.size(); ++i)
    result = Rate::multiply_add(outputs[i], output_weights_[i], result);
  return result;
}

std::vector<uint64_t> GridSampler::digests(uint64_t first, uint64_t last) {
  std::vector<uint64_t> found;
  Features* counted = nullptr;  // the region of the last point, if that was on no edge
  for (uint64_t index = first; index < last; ++index) {
    poll_interrupt();
    move_to(index);
    if (std::ranges::any_of(model_.domain.rows,
                            [&](const IntegerVector& row) { return dot(row, point_) <= 0; }))
      continue;
    if (counted && is_well_inside(*counted, point_)) continue;
    Features& features = locator_.locate({point_});
    counted = is_well_inside(features, point_) ? &features : nullptr;
    if (counted) found.push_back(digest(features.states()));
  }
  return found;
}

}  // namespace polyregions
