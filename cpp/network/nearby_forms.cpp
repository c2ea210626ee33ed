#include "network/nearby_forms.hpp"

#include <algorithm>
#include <numeric>

namespace polyregions {
namespace {

// Each flip costs a fraction of a bit, and as much time as a unit that is on. A new anchor needs new
// responses.
constexpr int kMostFlips = 128;
constexpr size_t kMostResponses = 1024, kMostResponseEntries = 1 << 23;
constexpr double kResponseAccuracy = 40;  // in bits

int most_responses(const Model& model, int last) {
  size_t features = 0;
  for (int stage = 1; stage <= last; ++stage) features += model.stages[stage].features();
  return int(std::clamp<size_t>(kMostResponseEntries / features, kMostFlips, kMostResponses));
}

}  // namespace

bool NearbyForms::suits(const Model& model, int last) {
  for (int stage = 1; stage <= last; ++stage) {
    const Node& node = model.nodes[model.stages[stage].node];
    if (node.depth != stage || node.is_outputs() || model.nodes[model.first_node(stage)].stage != stage - 1)
      return false;
  }
  return std::ranges::all_of(model.nodes, [&](const Node& node) {
    return !node.weights || node.depth == 0 || node.weights->kind() != Operator::Kind::convolution;
  });
}

NearbyForms::NearbyForms(const Model& model, const Kernels& kernels, const PrecisionPlan& plan, int last)
    : model_(model),
      kernels_(kernels),
      plan_(plan),
      last_(last),
      size_(model.size()),
      most_responses_(most_responses(model, last)),
      error_(kMostFlips + 1),
      states_(model.units() + 8),
      levels_(last + 1),
      linear_(model, kernels, states_.data(), FloatForms::Part::linear),
      flips_(kMostFlips),
      changes_(size_t(size_ + 1) * most_responses_),
      magnitudes_(most_responses_) {}

void NearbyForms::anchor(const FloatForms& forms, const State* states) {
  for (Level& level : levels_) level.flips = -1;  // in case memory runs out
  for (int stage = 1; stage <= last_; ++stage) {
    const auto [entries, size, width] = forms.table(model_.stages[stage].node);
    Doubles& anchored = levels_[stage].anchored;
    if (anchored.empty()) memory_.add(8.0 * width * (size + 1 + most_responses_));
    anchored.assign(entries, entries + size_t(size + 1) * width);
    for (size_t j = 0; j < size_t(width); ++j) {
      double magnitude = 0, &error = anchored[size_t(size) * width + j];
      for (size_t c = 0; c < size_t(size); ++c) magnitude += std::abs(anchored[c * width + j]);
      error = error_.of_start(error, magnitude, true);
    }
  }
  std::copy_n(states, model_.stages[last_].first_unit, states_.begin());
  response_of_.assign(model_.stages[last_].first_unit, -1);
  responses_ = 0;
  for (Level& level : levels_) level.flips = 0;
}

bool NearbyForms::write_next(int stage, FloatForms& forms, const State* states, double& credit) {
  Level& next = levels_[stage + 1];
  next.flips = -1;
  int flips = levels_[stage].flips;
  if (flips < 0 || credit < 0) return false;
  const Stage& own = model_.stages[stage];
  const State *now = states + own.first_unit, *anchored = states_.data() + own.first_unit;
  const bool has_flips = !std::equal(now, now + own.units, anchored);
  for (int unit = 0; has_flips && unit < own.units; ++unit) {
    if (now[unit] == anchored[unit]) continue;
    if (flips == kMostFlips) return false;
    int& response = response_of_[own.first_unit + unit];
    if (response < 0) {
      if (responses_ == most_responses_ || credit < 0) return false;
      credit -= last_ - stage;
      response = find_response(stage, unit);
    }
    note_flip(stage, unit, now[unit], forms.table(own.node), flips_[flips++] = response);
  }

  const int node = model_.stages[stage + 1].node, width = model_.nodes[node].width;
  double* table = forms.overwrite(node);
  kernels_.accumulate({{changes_.data(), size_, most_responses_},
                       flips_.data(),
                       flips,
                       next.responses.data(),
                       width,
                       next.anchored.data(),
                       table});
  double inherited = 0;
  for (int i = 0; i < flips; ++i) inherited += next.errors[flips_[i]] * magnitudes_[flips_[i]];
  for (double& error : std::span(table + size_t(size_) * width, width)) error = inflated(error + inherited);
  next.flips = flips;
  return true;
}

int NearbyForms::find_response(int stage, int unit) {
  int node = model_.first_node(stage + 1);
  linear_.start_from_one(node++, unit);
  for (int later = stage + 1; later <= last_; ++later) {
    const int limbs = plan_.limbs_for(later, kResponseAccuracy + plan_.lost_between(later, last_));
    for (; node < int(model_.nodes.size()) && model_.nodes[node].depth == later; ++node)
      linear_.update(node, std::min(limbs, kMostLimbs));
    const auto [entries, size, width] = linear_.table(model_.stages[later].node);
    Level& level = levels_[later];
    std::copy_n(entries, width,
                room(level.responses, size_t(responses_ + 1) * width) + size_t(responses_) * width);
    // A sum bounds each, and passes on a NaN.
    room(level.errors, responses_ + 1)[responses_] =
        std::accumulate(entries + width, entries + 2 * width, 0.0);
  }
  return responses_++;
}

// The change is the sum of two terms of a RunningSum, and so is rounded once more than those.
void NearbyForms::note_flip(int stage, int unit, State state, const FormTable& features, int response) {
  const Stage& own = model_.stages[stage];
  const size_t size = size_, from = features.width, to = most_responses_;
  double* change = changes_.data() + response;
  for (size_t row = 0; row <= size; ++row) change[row * to] = 0;
  magnitudes_[response] = 0;
  for (const auto& [side, sign] : {std::pair(state, 1), {states_[own.first_unit + unit], -1}}) {
    const double slope = sign * (own.kind == StageKind::hinge ? own.slopes[side].rounded()[unit] : 1);
    const double* feature = features.entries + own.chosen(unit, side);
    double magnitude = 0;
    for (size_t c = 0; c < size; ++c) {
      change[c * to] += slope * feature[c * from];
      magnitude += std::abs(feature[c * from]);
    }
    const double margin = error_.of_unit(slope, feature[size * from], magnitude);
    change[size * to] += margin;
    magnitudes_[response] += std::abs(slope) * magnitude + margin;
  }
}

}  // namespace polyregions
