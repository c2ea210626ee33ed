#include "network/features.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/invariant.hpp"

namespace polyregions {
namespace {

// In bits: nearly all that a double holds, and what to aim for so as to get that.
constexpr double kSharp = 50, kAimForSharp = 60;

// Narrow stages are so quick that looking at their accuracy each time would show.
constexpr int kWidestUnchecked = 512, kEntriesBetweenChecks = 16;

// Of the work of a stage with many limbs: what it earns, and what one earns that NearbyForms writes instead.
constexpr double kShareForTrying = 0.1, kShareSaved = 0.7;
// In whole paths of that work: what an anchor costs, what it needs in hand, and the most that is kept.
constexpr double kCostOfAnchor = 1.5, kCreditForAnchor = 10, kMostCredit = 100;

}  // namespace

Features::Features(const Problem& problem, bool certified)
    : problem_(problem),
      kernels_(select_kernels(problem.model.size(), certified)),
      certified_(certified),
      states_(problem.model.units() + 8),  // the kernels write whole groups of eight
      forms_(problem.model, kernels_, states_.data()),
      exact_(problem.scales, states_.data()),
      plan_(problem.model),
      twins_(problem.model, forms_),
      levels_(problem.model.stages.size()) {
  for (int stage = 0; stage < int(levels_.size()); ++stage) {
    Level& level = levels_[stage];
    level.first_node = model().first_node(stage);
    level.last_node = model().first_node(stage + 1);
    level.next_check = certified && stage > 0 ? 0 : UINT64_MAX;
    if (const int node = RunningSum::node_after(model(), stage); node != Node::kNone)
      level.running.emplace(model(), node, forms_, kernels_, certified);
  }
  compute(0, plan_.accuracy(0), certified ? plan_.limbs(0) : 1, false);
}

double Features::load(const Test& test, double* form) const {
  const auto [entries, size, int_width] = table(test.stage);
  const size_t width = int_width;
  const double* plus = entries + test.plus;
  if (test.minus < 0) {
    for (int c = 0; c < size; ++c) form[c] = plus[c * width];
    return plus[size * width];
  }
  const double* minus = entries + test.minus;
  double magnitude = 0;
  for (int c = 0; c < size; ++c) {
    form[c] = plus[c * width] - minus[c * width];
    magnitude += std::abs(form[c]);
  }
  const double error = difference_error(plus[size * width], minus[size * width], magnitude);
  return magnitude == 0 && error != 0 && is_always_zero(test) ? 0 : error;
}

// A true coefficient times the scale s is an integer. The rounded product p of its double and s misses that
// by at most error s + u |p|, which is below 1/4 + 1/8 here. So it is the nearest integer to p.
std::span<const Integer> Features::exact_form(const Test& test) {
  const Integer& scale = exact_.scale(test.stage);
  if (!certified_ || bit_length(scale) > 50) return exact_.form(test);
  const size_t size = model().size();
  const double factor = scale.get_d(), error = load(test, room(form_, size));
  const auto is_small = [&](double entry) { return std::abs(entry * factor) < 0x1p50; };
  if (!(error * factor < 0.25) || !std::ranges::all_of(form_, is_small)) return exact_.form(test);
  rounded_form_.resize(size);
  for (size_t c = 0; c < size; ++c) rounded_form_[c] = long(std::llround(form_[c] * factor));
  POLYREGIONS_INVARIANT(std::ranges::equal(rounded_form_, exact_.form(test)));
  return rounded_form_;
}

bool Features::is_always_zero(const Test& test) const {
  const Stage& stage = model().stages[test.stage];
  // Twins are computed alike, so unequal floats are a quick sign that these are none.
  const auto [entries, size, width] = table(test.stage);
  if (entries[size_t(size - 1) * width + test.plus] != entries[size_t(size - 1) * width + test.minus] ||
      entries[test.plus] != entries[test.minus])
    return false;
  if (twins_.ratio(stage.node, test.plus, test.minus) != Number(1)) return false;
  if (stage.kind == StageKind::max && test.plus > test.minus &&
      (test.plus - test.minus) % stage.stride() == 0) {
    std::vector<uint8_t>& twins = levels_[test.stage].twins;
    twins.resize(stage.features() / 8);
    twins[test.plus / 8] |= uint8_t(1 << test.plus % 8);
  }
  return true;
}

bool Features::are_multiples(const Test& a, const Test& b) const {
  if (a.stage != b.stage || (a.minus < 0) != (b.minus < 0)) return false;
  const int node = model().stages[a.stage].node;
  if (a.minus < 0) return twins_.ratio(node, a.plus, b.plus).has_value();
  const auto pair_with = [&](int plus, int minus) {
    const std::optional<Number> ratio = twins_.ratio(node, a.plus, plus);
    return ratio && ratio == twins_.ratio(node, a.minus, minus);
  };
  return pair_with(b.plus, b.minus) || pair_with(b.minus, b.plus);
}

LimbTable Features::node_table(int node) {
  if (model().nodes[node].is_outputs()) forms_.update(node, forms_.limbs(node));
  return forms_.limb_table(node);
}

// Brings the nodes of one depth up to date, and returns whether any changed. In a very deep network, no
// number of limbs may keep the early stages accurate to the end. Those stages use two limbs, and are rounded
// afresh from the exact forms whenever they grow inaccurate. The last of them is rounded with all limbs,
// which do last.
bool Features::compute(int stage, double accuracy, int limbs, bool only_raising) {
  const Level& level = levels_[stage];
  const bool is_unattainable = limbs == PrecisionPlan::kUnattainable;
  if (is_unattainable) {
    const int next = std::min(stage + 1, int(levels_.size()) - 1);
    const bool is_last =
        next == stage || plan_.limbs_for(next, accuracy - plan_.lost_between(stage, next)) < limbs;
    limbs = is_last ? kMostLimbs : 2;
  }
  bool changed = false;
  for (int node = level.first_node; node < level.last_node; ++node)
    changed |= forms_.update(node, only_raising ? std::max(limbs, forms_.limbs(node)) : limbs);
  if (changed && is_unattainable &&
      (limbs == kMostLimbs || forms_.accuracy(model().stages[stage].node) < kSharp)) {
    for (int node = level.first_node; node < level.last_node; ++node)
      forms_.round_from_exact(node, exact_, problem_.scales[node].scale);
  }
  return changed;
}

void Features::raise_accuracy(int stage, double accuracy) {
  int repeated = 0;
  for (int earlier = 0; earlier <= stage; ++earlier) {
    const double needed = accuracy + plan_.lost_between(earlier, stage);
    repeated += compute(earlier, needed, plan_.limbs_for(earlier, needed), true);
  }
  plan_.note_repeat(repeated);
  if (levels_[std::min(stage, plan_.last())].is_nearby) credit_ -= repeated * model().size();
}

bool Features::sharpen(int stage) {
  Level& level = levels_[stage];
  if (level.is_sharp || !certified_) return false;
  const int node = model().stages[stage].node;
  // The second try knows what the first one lost.
  for (int tries = 0; tries < 2 && (tries == 0 || forms_.accuracy(node) < kSharp); ++tries) {
    if (tries > 0) plan_.measure(forms_, stage);
    raise_accuracy(stage, kAimForSharp);
  }
  return level.is_sharp = true;
}

void Features::check_accuracy(int stage) {
  Level& level = levels_[stage];
  const Stage& own = model().stages[stage];
  level.check_interval =
      std::max<uint64_t>(level.check_interval, own.features() > kWidestUnchecked ? 1 : kEntriesBetweenChecks);
  const auto falls_short = [&] { return plan_.falls_short(stage, forms_.accuracy(own.node)); };
  // The plan starts from guesses, so the first path to its end corrects it in either direction.
  if (falls_short() || (level.entries == 1 && stage == plan_.last() && plan_.limbs(1) > 1))
    plan_.measure(forms_, stage);
  if (falls_short()) raise_accuracy(stage, plan_.accuracy(stage));
  // Forms that cancel or overflow fall short with any number of limbs.
  if (falls_short()) level.check_interval *= 2;
  level.next_check = level.entries + level.check_interval;
}

Features::Prefix Features::begin(int stage, const uint8_t* open) {
  std::optional<RunningSum>& running = levels_[stage].running;
  if (nearby_ && stage < plan_.last() && nearby_->follows(stage)) return {};
  return running && (!certified_ || plan_.limbs(stage + 1) == 1) ? running->begin(states(stage), open)
                                                                 : Prefix{};
}

void Features::decide(int stage, int unit, State state, Prefix& prefix) {
  states(stage)[unit] = state;
  if (prefix.sum) levels_[stage].running->decide(unit, state, prefix);
}

void Features::share(int stage, Prefix& prefix, Doubles& storage) {
  if (prefix.sum) levels_[stage].running->share(prefix, storage);
}

void Features::finish(int stage, const Prefix& prefix) {
  Level& next = levels_[stage + 1];
  exact_.forget(stage + 1);
  next.is_sharp = false;
  ++next.entries;
  plan_.note_stage();
  if (write_nearby(stage)) return;
  if (levels_[stage].is_nearby && stage < plan_.last()) {
    raise_accuracy(stage, plan_.accuracy(stage));
    for (int earlier = 0; earlier <= stage; ++earlier) levels_[earlier].is_nearby = false;
  }
  if (prefix.sum) {
    levels_[stage].running->finish(prefix);
    update_others(stage + 1, levels_[stage].running->node());
  } else {
    compute(stage + 1, plan_.accuracy(stage + 1), certified_ ? plan_.limbs(stage + 1) : 1, false);
    if (certified_ && plan_.limbs(stage + 1) > 1) credit_ += kShareForTrying * model().size();
  }
  if (next.entries > next.next_check) check_accuracy(stage + 1);
  if (stage + 1 == plan_.last() && credit_ > 0) anchor_if_worthwhile();
}

// The nodes of a depth, in doubles, once one of them is written.
void Features::update_others(int stage, int written) {
  const Level& level = levels_[stage];
  // The first is the outputs of the stage before, which the written node does without.
  const std::vector<int>& readers = model().nodes[level.first_node].readers;
  const bool needs_outputs = readers.size() != 1 || readers[0] != written;
  for (int node = level.first_node + !needs_outputs; node < level.last_node; ++node) {
    if (node != written) forms_.update(node, 1);
  }
}

bool Features::write_nearby(int stage) {
  if (!nearby_ || stage >= plan_.last()) return false;
  if (!(levels_[stage + 1].is_nearby = nearby_->write_next(stage, forms_, states_.data(), credit_)))
    return false;
  update_others(stage + 1, model().stages[stage + 1].node);
  if (plan_.limbs(stage + 1) > 1) credit_ += kShareSaved * model().size();
  return true;
}

// It is where most stages need several limbs. On a line, each response would serve just one region.
void Features::anchor_if_worthwhile() {
  const int last = plan_.last();
  const double path = last * model().size();
  credit_ = std::min(credit_, kMostCredit * path);
  if (credit_ < kCreditForAnchor * path || plan_.limbs((3 * last + 4) / 5) == 1 ||
      plan_.limbs(0) == PrecisionPlan::kUnattainable || model().dimension() < 2) {
    return;
  }
  credit_ -= kCostOfAnchor * path;
  if (!nearby_ && !NearbyForms::suits(model(), last)) return;
  if (!nearby_) nearby_.emplace(model(), kernels_, plan_, last);
  sharpen(last);
  nearby_->anchor(forms_, states_.data());
}

}  // namespace polyregions
