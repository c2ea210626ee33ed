// The way forwards. The way back is in substitution.cpp.
#include "pruning/enclosure.hpp"

#include <cmath>

#include "arithmetic/interrupt.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

// These limit the effort. A remainder that gets no noise of its own goes to the error.
constexpr int kMostNoise = 512;
constexpr double kMostNoiseCoefficients = 0x1p22, kNegligibleRemainder = 0x1p-36;

// The weights of a mixture are multiples of this, so that their sum is exact.
constexpr double kMixtureStep = 0x1p-30;

POLYREGIONS_CLONED void add_scaled(double* sum, double factor, const double* term, int length) {
  quad::add_multiple(sum, factor, term, length);
}

POLYREGIONS_CLONED void find_norms(Block forms, int count, int head, double* norms, double* noise_norms) {
  for (int k = 0; k < count; ++k) {
    noise_norms[k] = quad::one_norm(forms[k] + head, forms.length - head);
    norms[k] = quad::one_norm(forms[k], head) + noise_norms[k];
  }
}

}  // namespace

std::vector<int> list_nodes(const Model& model, int last, int stage) {
  std::vector<char> needed(last + 1);
  std::vector<int> order;
  needed[last] = true;
  for (int index = last; index >= 0; --index) {
    if (!needed[index]) continue;
    order.push_back(index);
    const Node& node = model.nodes[index];
    for (const int read : {node.source, node.addend}) {
      if (node.depth > stage && read >= 0) needed[read] = true;
    }
  }
  std::ranges::reverse(order);
  return order;
}

// No sum has more terms than there are forms, counting each once for every tap of its window.
Enclosure::Enclosure(Features& features, Cells& cells, std::unique_ptr<Hull> hull)
    : features_(features),
      cells_(cells),
      model_(features.model()),
      hull_(std::move(hull)),
      last_node_(model_.stages.back().node),
      levels_(model_.nodes.size()),
      orders_(model_.stages.size()) {
  double forms = 0, terms = 32;
  for (const Node& node : model_.nodes) {
    const bool has_windows = node.weights && node.weights->kind() == Operator::Kind::convolution;
    forms += node.width;
    terms += double(node.width) * (has_windows ? node.weights->windows().size : 1);
  }
  for (int index = last_node_; index >= 0; --index) {
    const Node& node = model_.nodes[index];
    for (const int read : {node.source, node.addend}) {
      if (read >= 0) levels_[read].is_relaxed_later |= node.is_outputs() || levels_[index].is_relaxed_later;
    }
  }
  roundoff_ = terms * kEpsilon;
  most_noise_ = int(std::min<double>(kMostNoise, kMostNoiseCoefficients / forms));
  const size_t longest = quad::padded(model_.size() + 1) + quad::padded(most_noise_);
  for (Doubles* form : {&mixture_, &difference_, &negated_, &total_}) form->resize(longest);
}

bool Enclosure::enclose(int stage) {
  // kSlack must cover the sums of the bounds themselves.
  if (roundoff_ > 0x1p-26 || !hull_->fit(features_, cells_)) return false;
  if (hull_->empty) return true;
  stage_ = stage;
  can_tighten_ = hull_->can_tighten();
  note_cuts();
  noise_ = 0;
  head_ = quad::padded(hull_->size);
  if (orders_[stage].empty()) orders_[stage] = list_nodes(model_, last_node_, stage);
  for (const int node : orders_[stage]) {
    poll_interrupt_now_and_then();
    is_known(node) ? load(node) : model_.nodes[node].is_outputs() ? pass_stage(node) : add_up(node);
    // After this check no coefficient is NaN, and kFloor covers an underflow times any value.
    const Level& level = levels_[node];
    const int width = model_.nodes[node].width;
    if (!(norm_of(level.sizes.data(), width) + norm_of(level.errors.data(), width) < 1 / kFloor))
      return false;
  }
  return true;
}

// A hinge that keeps one side has just that side's slope, which names the side unless the two round alike.
Sides Enclosure::sides(int index, int feature) const {
  if (hull_->empty) return {};
  const Stage& stage = model_.stages[index];
  const int outputs = *std::ranges::find(model_.nodes[stage.node].readers, index,
                                         [&](int reader) { return model_.nodes[reader].stage; });
  const auto [least, most] = levels_[outputs].relaxations[feature].slopes;
  if (stage.kind == StageKind::max) return {least == 0, most != 0};
  if (least != most) return {};
  return {least == stage.slopes[0].rounded()[feature], least == stage.slopes[1].rounded()[feature]};
}

// A hinge that has cut the cell keeps its side there, which rounded ranges would never show.
void Enclosure::note_cuts() {
  sides_.assign(model_.stages[stage_].units, Side::both);
  if (model_.stages[stage_].kind != StageKind::hinge) return;
  cells_.list_cuts(cuts_);
  for (const Cut& cut : cuts_) {
    if (cut.test.stage == stage_) sides_[cut.test.plus] = side_of(cut);
  }
}

Enclosure::Level& Enclosure::start_level(int node, int length) {
  Level& level = levels_[node];
  const size_t width = model_.nodes[node].width;
  level.length = length;
  std::fill_n(room(level.coefficients, width * length), width * length, 0);
  std::fill_n(room(level.sizes, width), width, 0);
  std::fill_n(room(level.errors, width), width, 0);
  return level;
}

Enclosure::Form Enclosure::form_of(const Level& level, int index) const {
  return {&level.coefficients[size_t(index) * level.length], level.sizes[index], level.errors[index]};
}

void Enclosure::load(int node) {
  const LimbTable table = features_.node_table(node);
  Level& level = start_level(node, head_);
  const size_t width = table.width;
  for (int j = 0; j < table.width; ++j) {
    const double error = table.leading[table.size * width + j];
    if (error == 0) continue;
    double* form = level.block()[j];
    double norm = 0;
    for (int c = 0; c < table.size; ++c) norm += std::abs(form[c] = table.leading[c * width + j]);
    level.sizes[j] = norm * hull_->reach * kSlack + kFloor;
    level.errors[j] = error * hull_->reach * kSlack;
  }
}

// The terms of the new coefficients have magnitudes that sum to at most `size`, so that their roundings
// change the form's value by at most roundoff_ times that.
void Enclosure::add_up(int index) {
  const Node& node = model_.nodes[index];
  Level& source = levels_[node.source];
  Level* addend = node.addend < 0 ? nullptr : &levels_[node.addend];
  const bool has_forms = levels_[index].is_relaxed_later;
  Level& level = start_level(index, has_forms ? std::max(source.length, addend ? addend->length : 0) : 0);
  add_images(*node.weights, source.block(), level.block(), columns_);
  const double* biases = node.biases ? node.biases->rounded() : nullptr;
  const int weight = model_.dimension();
  for (int j = 0; j < node.width; ++j) {
    double size = level.sizes[j], error = level.errors[j];
    if (biases) {
      if (has_forms) level.block()[j][weight] += biases[j];
      size += std::abs(biases[j]) * hull_->reach;
    }
    if (addend) {
      if (has_forms) add_scaled(level.block()[j], 1, addend->block()[j], addend->length);
      size += addend->sizes[j];
      error += addend->errors[j];
    }
    level.sizes[j] = size * kSlack + kFloor;
    level.errors[j] = (error + roundoff_ * size) * kSlack + kFloor;
  }
}

// The last two sums here round by a unit in their last place. That cannot change a sign, and `pass_stage`
// allows for it in all other uses.
inline Range Enclosure::range_of(const Form& form, Range range, double noise_norm) {
  const double spread = (noise_norm + form.error) * kSlack;
  if (can_tighten_ && range.lower < spread && range.upper > -spread) {
    poll_interrupt_now_and_then();
    range.upper = hull_->upper(form.coefficients, -spread);
    for (int c = 0; c < head_; ++c) negated_[c] = -form.coefficients[c];
    if (range.upper > -spread) range.lower = -hull_->upper(negated_.data(), -spread);
  }
  return {range.lower - spread, range.upper + spread};
}

Range Enclosure::range_of_difference(const Form& a, const Form& b, int length) {
  for (int c = 0; c < length; ++c) difference_[c] = a.coefficients[c] - b.coefficients[c];
  const double size = a.size + b.size;
  return range_of({difference_.data(), size, a.error + b.error + roundoff_ * size},
                  hull_->range(difference_.data()), norm_of(difference_.data() + head_, length - head_));
}

// For a range across the kink. Less any multiple of its feature, a hinge is extreme at the kink or at an end
// of the range. A convex hinge lies above both its lines, and a concave one below them.
inline void Enclosure::relax_hinge(double left, double right, Range range, Relaxation& relaxation,
                                   Range& remainder) {
  const auto [lower, upper] = range;
  const double slope = (right * upper - left * lower) / (upper - lower);
  const double at_lower = (left - slope) * lower, at_upper = (right - slope) * upper;
  remainder = {std::min({0.0, at_lower, at_upper}), std::max({0.0, at_lower, at_upper})};
  const Line tangent{upper > -lower ? right : left, 0};
  relaxation = left < right ? Relaxation{tangent, {slope, remainder.upper}, slope, {left, right}}
                            : Relaxation{{slope, remainder.lower}, tangent, slope, {right, left}};
}

void Enclosure::relax_hinges(const Stage& stage, const Level& features, Level& outputs) {
  const double* const slopes[] = {stage.slopes[0].rounded(), stage.slopes[1].rounded()};
  const bool is_first = &stage == &model_.stages[stage_];
  hull_->ranges(features.coefficients.data(), features.length, noise_norms_.data(),
                {room(ranges_, stage.units), size_t(stage.units)});
  for (int unit = 0; unit < stage.units; ++unit) {
    const Side side = is_first ? sides_[unit] : Side::both;
    const Range range = side == Side::both
                            ? range_of(form_of(features, unit), ranges_[unit], noise_norms_[unit])
                        : side == Side::positive ? Range{0, kInfinity}
                                                 : Range{-kInfinity, 0};
    // No branch asks which side a unit keeps, since that cannot be predicted.
    if (int(range.upper <= 0) + int(range.lower >= 0) > 0) {
      const double slope = slopes[range.upper <= 0 ? 0 : 1][unit];
      outputs.relaxations[unit] = {{slope, 0}, {slope, 0}, slope, {slope, slope}};
      outputs.remainders[unit] = {0, 0};
    } else {
      relax_hinge(slopes[0][unit], slopes[1][unit], range, outputs.relaxations[unit],
                  outputs.remainders[unit]);
    }
  }
}

// A maximum is at least any weighted mean of its features, which we call a mixture. It exceeds that by at
// most the largest lead of a feature over it. The leader is the feature that seems highest, and a feature
// that is never above the leader is left out.
void Enclosure::relax_maximum(const Stage& stage, const Level& features, int unit, Level& outputs) {
  const int length = features.length;
  const auto feature = [&](int k) { return form_of(features, stage.feature(unit, k)); };
  const auto relaxation = [&](int k) -> Relaxation& { return outputs.relaxations[stage.feature(unit, k)]; };
  int leader = 0;
  double highest = -kInfinity;
  for (int k = 0; k < stage.rank; ++k) {
    const auto [lower, upper] = hull_->range(feature(k).coefficients);
    if (lower + upper > highest) leader = k, highest = lower + upper;
  }
  // For two features, these odds give the chord.
  double *odds = room(odds_, stage.rank), total = 1;
  bool has_rival = false;
  for (int k = 0; k < stage.rank; ++k) {
    const Range lead = k == leader ? Range{0, 0} : range_of_difference(feature(k), feature(leader), length);
    const bool is_rival = !(lead.upper <= 0);
    total += odds[k] = is_rival && lead.lower < 0 ? std::min(0x1p20, lead.upper / -lead.lower) : 0;
    relaxation(k) = {{0, 0}, {0, 0}, 0, {0, double(is_rival)}};
    has_rival |= is_rival;
  }
  relaxation(leader) = {{1, 0}, {1, 0}, 1, {double(!has_rival), 1}};
  outputs.remainders[unit] = {0, 0};
  if (!has_rival) return;

  for (int k = 0; k < stage.rank; ++k) {
    if (k == leader) continue;
    relaxation(k).slope = std::floor(odds[k] / total / kSlack / kMixtureStep) * kMixtureStep;
    relaxation(leader).slope -= relaxation(k).slope;
  }
  Form mixture{mixture_.data(), 0, 0};
  std::fill_n(mixture_.begin(), length, 0);
  for (int k = 0; k < stage.rank; ++k) {
    const double weight = relaxation(k).above.slope = relaxation(k).slope;
    add_scaled(mixture_.data(), weight, feature(k).coefficients, length);
    mixture.size += weight * feature(k).size;
    mixture.error += weight * (feature(k).error + roundoff_ * feature(k).size);
  }
  double& gap = outputs.remainders[unit].upper;
  for (int k = 0; k < stage.rank; ++k) {
    if (relaxation(k).slopes.upper == 0) continue;
    const double lead = range_of_difference(feature(k), mixture, length).upper;
    gap = std::isnan(lead) ? kInfinity : std::max(gap, lead);
  }
  relaxation(leader).above.offset = gap;
}

// An output is its features times their slopes, plus a remainder, whose half width is the coefficient of new
// noise. `size` also bounds each true feature times its steepest slope. So the rounding of the network's
// slopes, of a range's ends and of the remainder are each a few units in the last place of `size`.
void Enclosure::pass_stage(int index) {
  const Node& node = model_.nodes[index];
  const Stage& stage = model_.stages[node.stage];
  Level &features = levels_[node.source], &level = levels_[index];
  room(level.relaxations, stage.features());
  room(level.remainders, stage.units);
  find_norms(features.block(), stage.features(), head_, room(norms_, stage.features()),
             room(noise_norms_, stage.features()));
  if (stage.kind == StageKind::hinge) relax_hinges(stage, features, level);
  const bool has_forms = level.is_relaxed_later;
  const auto steepest_of = [](const Relaxation& it) {
    return std::abs(it.slopes.lower) + std::abs(it.slopes.upper);
  };
  int *live = room(live_, stage.units), *noisy = room(noisy_, stage.units + 1);
  int lives = 0, noises = 0;
  for (int unit = 0; unit < stage.units; ++unit) {
    if (unit % 256 == 255) poll_interrupt();
    if (stage.kind != StageKind::hinge) relax_maximum(stage, features, unit, level);
    const auto [lower, upper] = level.remainders[unit];
    live[lives] = noisy[noises] = unit;
    lives += stage.rank > 1 || steepest_of(level.relaxations[unit]) != 0;
    // A feature that is zero throughout leaves a remainder that is within its own error.
    noises += upper - lower > kNegligibleRemainder * features.sizes[unit] + features.errors[unit];
  }
  noises = has_forms ? std::min(noises, most_noise_ - noise_) : 0;
  noisy[noises] = -1;
  start_level(index, has_forms ? head_ + quad::padded(noise_ + noises) : 0);
  for (const int unit : std::span(live, lives)) {
    double* form = level.block()[unit];
    double size = 0, error = 0;
    for (int k = 0; k < stage.rank; ++k) {
      const Relaxation& relaxation = level.relaxations[stage.feature(unit, k)];
      const double steepest = steepest_of(relaxation);
      if (steepest == 0) continue;
      // Sizes compound from sum to sum, so this one is measured afresh.
      Form feature = form_of(features, stage.feature(unit, k));
      feature.size = norms_[stage.feature(unit, k)] * hull_->reach * kSlack;
      if (has_forms) add_scaled(form, relaxation.slope, feature.coefficients, features.length);
      size += (relaxation.slopes.lower == relaxation.slopes.upper ? steepest / 2 : steepest) *
              (feature.size + feature.error);
      error += std::abs(relaxation.slope) * feature.error;
    }
    const auto [lower, upper] = level.remainders[unit];
    if (has_forms) form[hull_->size - 1] += (lower + upper) / 2;
    if (*noisy == unit) {
      form[head_ + noise_++] = (upper - lower) / 2;
      ++noisy;
    } else {
      error += (upper - lower) / 2;
    }
    size += upper - lower;
    level.sizes[unit] = size * kSlack + kFloor;
    level.errors[unit] = (error + roundoff_ * size) * kSlack + kFloor;
  }
}

}  // namespace polyregions
