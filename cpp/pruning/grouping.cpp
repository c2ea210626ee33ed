#include "pruning/grouping.hpp"

#include <numeric>
#include <ranges>

#include "arithmetic/interrupt.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

constexpr double kMostEntries = 0x1p23, kMostProducts = 0x1p30;

constexpr int kPowerSteps = 24, kTuningsPerRound = 4, kRoundsInSight = 16;
constexpr double kFirstPace = 0.25, kLeastPace = 0.04, kMostStretch = 0x1p30;

Block block_of(JacobianSet& set) {
  return {set.entries.data(), set.length, set.sizes.data(), set.errors.data()};
}

// From a random `left`, about the first singular vectors. Where singular values are close, they are a blend.
POLYREGIONS_FUSED void iterate_powers(const double* entries, int rows, int length, double* left,
                                      double* right) {
  for (int step = 0; step < kPowerSteps; ++step) {
    std::fill_n(right, length, 0);
    for (int i = 0; i < rows; ++i) quad::add_multiple(right, left[i], entries + size_t(i) * length, length);
    const double size = std::sqrt(quad::dot(right, right, length));
    for (int c = 0; c < length; ++c) right[c] /= size;
    double squares = 0;
    for (int i = 0; i < rows; ++i) {
      left[i] = quad::dot(entries + size_t(i) * length, right, length);
      squares += left[i] * left[i];
    }
    for (int i = 0; i < rows; ++i) left[i] /= std::sqrt(squares);
  }
}

}  // namespace

void Grouping::list_choices(const Model& model, int node, const Enclosure* enclosure) {
  const int index = model.nodes[node].stage;
  const Stage& stage = model.stages[index];
  const bool is_hinge = stage.kind == StageKind::hinge;
  choices_.resize(stage.stride());
  for (auto& choices : choices_) choices.clear();
  for (int unit = 0; unit < stage.units; ++unit) {
    for (State state = 0; state < (is_hinge ? 2 : stage.rank); ++state) {
      const int feature = stage.chosen(unit, state);
      const double slope = is_hinge ? stage.slopes[state].rounded()[unit] : 1;
      if (!enclosure || enclosure->may_have_slope(node, feature, slope))
        choices_[unit].push_back({feature, slope});
    }
  }
  for (const auto& [test, positive] : cuts_) {
    if (test.stage != index) continue;
    const int unit = test.plus % stage.stride();
    if (is_hinge) {
      choices_[unit] = {{unit, stage.slopes[positive].rounded()[unit]}};
    } else {
      const int loser = positive ? test.minus : test.plus;
      std::erase_if(choices_[unit], [&](const auto& choice) { return choice.feature == loser; });
    }
  }
}

// A step against the gradient of the bound's logarithm. Stretching a unit lowers the norm of its own stage by
// the share of its rows, and raises later ones by the share of its column.
void Grouping::tune() {
  const double pace = std::max(kLeastPace, kFirstPace / std::sqrt(++tunings_));
  std::vector<double> costs(owners_.size() + kLanes), gains(costs), left, right;
  for (const JacobianSet::Stack& stack : stacks_ | std::views::reverse) {
    if (stack.entries.empty()) continue;
    const int rows = int(stack.entries.size() / stack.length);
    left.resize(rows);
    right.resize(stack.length);
    for (double& entry : left) entry = double(random_()) / double(random_.max()) - 0.5;
    iterate_powers(stack.entries.data(), rows, stack.length, left.data(), right.data());
    const bool is_last = stack.columns.empty();
    const int first = is_last ? 0 : stack.columns.front(), end = is_last ? 0 : stack.columns.back() + 1;
    const double weight = std::accumulate(&costs[first], &costs[end], double(is_last));
    if (!std::isfinite(left[0])) continue;
    for (size_t i = 0; i < stack.columns.size(); ++i) gains[stack.columns[i]] += weight * left[i] * left[i];
    for (int c = first; c < end && weight > 0; ++c) {
      const double step = pace * (gains[c] - costs[c]) / (gains[c] + costs[c] + weight / (end - first));
      double& stretch = stretches_[owners_[c]];
      if (std::isfinite(step)) stretch = std::clamp(stretch * std::exp(step), 1 / kMostStretch, kMostStretch);
    }
    for (int c = 0; c < stack.length; ++c) costs[c] += weight * right[c] * right[c];
  }
}

double Grouping::bound(int stage, Features& features, Cells& cells, const Enclosure* enclosure, double goal) {
  sets_.resize(features.model().nodes.size());
  stretches_.resize(features.model().units(), 1);
  cells.list_cuts(cuts_);
  double least = pass_forwards(stage, features, enclosure), before = least;
  for (int count = 1; norm_ == Norm::two && goal < least && least < kInfinity; ++count) {
    tune();
    least = std::min(least, pass_forwards(stage, features, enclosure));
    if (count % kTuningsPerRound != 0) continue;
    if (kRoundsInSight * (std::exchange(before, least) - least) < least - goal) break;
  }
  return least;
}

double Grouping::pass_forwards(int stage, Features& features, const Enclosure* enclosure) {
  const Model& model = features.model();
  const int last = model.stages.back().node;
  JacobianSet::Groups groups{norm_, {model.dimension()}};
  owners_.assign(model.dimension(), -1);
  stacks_.clear();
  double entries = 0, products = 0;
  for (const int index : list_nodes(model, last, stage)) {
    poll_interrupt_now_and_then();
    const Node& node = model.nodes[index];
    JacobianSet& set = sets_[index];
    const int first_unit = node.is_outputs() ? model.stages[node.stage].first_unit : 0;
    if (node.depth > stage && node.is_outputs()) {
      list_choices(model, index, enclosure);
      for (int unit = 0; unit < node.width; ++unit) {
        if (choices_[unit].size() > 1) owners_.push_back(first_unit + unit);
      }
    } else if (node.depth > stage) {
      products += double(owners_.size()) * node.width * node.weights->most_terms();
    }
    entries += double(owners_.size()) * node.width;
    if (entries > kMostEntries || products > kMostProducts) return kInfinity;

    if (node.depth <= stage) {
      const LimbTable table = features.node_table(index);
      const double* errors = table.leading + size_t(table.size) * table.width;
      set.reset(node.width, model.dimension());
      for (int j = 0; j < table.width; ++j)
        set.load(j, table.leading + j, table.width, errors[j], model.coordinates.scale);
    } else if (node.is_outputs()) {
      set.pass_units(sets_[node.source], choices_, stretches_.data() + first_unit, groups,
                     stacks_.emplace_back());
    } else {
      set.reset(node.width, groups.ends.back());
      add_images(*node.weights, block_of(sets_[node.source]), block_of(set), scratch_);
      set.finish_sum(node.weights->most_terms(), node.addend < 0 ? nullptr : &sets_[node.addend]);
    }
  }
  return sets_[last].norm_above(outputs_, groups, stacks_.emplace_back());
}

}  // namespace polyregions
