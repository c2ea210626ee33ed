#include "network/float_forms.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "arithmetic/interrupt.hpp"
#include "arithmetic/invariant.hpp"

namespace polyregions {
namespace {

// About so many products are summed between two looks for an interrupt.
constexpr size_t kProductsBetweenPolls = 1 << 18;

size_t trailing_rows(int size, int limbs) { return limbs > 1 ? 1 + size_t(limbs - 1) * size : 0; }

}  // namespace

FloatForms::FloatForms(const Model& model, const Kernels& kernels, const State* states, Part part)
    : model_(model),
      kernels_(kernels),
      states_(states),
      has_biases_(part == Part::whole),
      size_(has_biases_ ? model.size() : 1),
      levels_(model.nodes.size()) {}

LimbTable FloatForms::limb_table(int node) {
  Level& level = levels_[node];
  return {level.leading.data(), level.trailing.data(), size_, model_.nodes[node].width, level.limbs};
}

void FloatForms::allocate(int index, int limbs) {
  const Node& node = model_.nodes[index];
  Level& level = levels_[index];
  const size_t leading = size_t(size_ + 1) * node.width, trailing = trailing_rows(size_, limbs) * node.width;
  if (level.leading.size() < leading) {
    memory_.add(8.0 * double(leading));
    level.leading.resize(leading);
  }
  if (level.trailing.size() < trailing) {
    memory_.add(8.0 * double(trailing - level.trailing.size()));
    level.trailing = Doubles();
    level.trailing.resize(trailing);
  }
}

double* FloatForms::overwrite(int index) {
  Level& level = levels_[index];
  if (level.leading.empty()) allocate(index, 1);
  level.limbs = 1;
  level.is_stale = true;
  for (const int reader : model_.nodes[index].readers) levels_[reader].is_stale = true;
  return level.leading.data();
}

void FloatForms::start_from_one(int index, int form) {
  for (int node = 0; node <= index; ++node) {
    const auto is_later = [&](int reader) { return reader > index; };
    if (node == index || std::ranges::any_of(model_.nodes[node].readers, is_later))
      std::fill_n(overwrite(node), 2 * model_.nodes[node].width, 0.0);
  }
  levels_[index].leading[form] = 1;
  levels_[index].leading[model_.nodes[index].width + form] = kErrorOfExactForm;
}

void FloatForms::tell_readers(int index, const Changes& changes) {
  for (const int reader : model_.nodes[index].readers) {
    Level& level = levels_[reader];
    level.is_stale |= changes.all();
    if (level.is_stale) continue;
    if (model_.nodes[reader].source == index) level.in_source.add(changes);
    if (model_.nodes[reader].addend == index) level.in_addend.add(changes);
  }
}

// A unit that stays off hides a change of its feature.
void FloatForms::find_changed_outputs(const Stage& stage, Level& level) {
  const State* states = states_ + stage.first_unit;
  for (int group = 0; 8 * group < stage.units; ++group) {
    const int first = 8 * group, lanes = std::min(8, stage.units - first);
    unsigned touched = 0;
    for (int k = 0; k < stage.rank; ++k) touched |= level.in_source.lanes(stage.feature(first, k) / 8);
    if (!touched && lanes == 8 && std::memcmp(states + first, &level.states[first], 8 * sizeof(State)) == 0)
      continue;
    unsigned changed = 0;
    for (int lane = 0, unit = first; lane < lanes; ++lane, ++unit) {
      const State state = states[unit];
      const bool passes_change =
          !stage.silent(unit, state) && level.in_source.contains(stage.chosen(unit, state));
      changed |= unsigned((state != level.states[unit]) | passes_change) << lane;
    }
    level.own.add_lanes(group, changed);
  }
}

void FloatForms::find_changes(const Node& node, Level& level) {
  level.own.clear();
  if (level.is_stale) level.in_source.add_all();
  // A convolution is the only part of its layer, so it has no addend whose changes would be missed here.
  POLYREGIONS_INVARIANT(!level.convolver || node.addend == Node::kNone);
  if (level.convolver) return level.convolver->spread(level.in_source, level.own);
  if (level.is_stale) return level.own.add_all();
  if (node.is_outputs()) return find_changed_outputs(model_.stages[node.stage], level);
  const Operator& weights = *node.weights;
  if (weights.kind() == Operator::Kind::dense) {
    if (level.in_source.any() || level.in_addend.any()) level.own.add_all();
    return;
  }
  level.own.add(level.in_addend);
  level.in_source.for_each_group([&](int changed, unsigned) {
    for (const int group : weights.readers(changed)) {
      // A group with many strips reads nearly everything around it.
      const size_t first = weights.first_strip(group), strips = weights.first_strip(group + 1) - first;
      unsigned lanes = strips > 2 ? 0xff : 0;
      const int* columns = weights.strip_columns(first);
      for (size_t at = 0; strips <= 2 && at < 8 * strips; ++at)
        lanes |= unsigned(level.in_source.contains(columns[at])) << at % 8;
      level.own.add_lanes(group, lanes);
    }
  });
}

bool FloatForms::update(int index, int limbs) {
  const Node& node = model_.nodes[index];
  Level& level = levels_[index];
  if (!level.is_prepared) {
    level.own = Changes(node.width);
    level.in_source = Changes(node.source < 0 ? 0 : model_.nodes[node.source].width);
    level.in_addend = Changes(node.addend < 0 ? 0 : node.width);
    if (node.weights && node.weights->kind() == Operator::Kind::convolution)
      level.convolver = std::make_unique<Convolver>(node.weights->windows(), kernels_);
    level.is_prepared = true;
  }
  level.is_stale |= limbs != level.limbs;
  if (!level.is_stale && !node.is_outputs() && !level.in_source.any() && !level.in_addend.any()) return false;
  find_changes(node, level);
  if (level.own.any()) {
    tell_readers(index, level.own);
    level.is_stale = true;  // until it is complete
    level.limbs = 1;
    allocate(index, limbs);
    LimbTable result = limb_table(index);
    result.limbs = limbs;
    if (node.is_outputs()) {
      const Stage& stage = model_.stages[node.stage];
      level.states.assign(states_ + stage.first_unit, states_ + stage.first_unit + stage.units);
      stage.only_passes ? write_outputs(node, level, result) : scale_outputs(node, level, result);
    } else if (node.source == Node::kCoordinates) {
      write_coordinates(node, result);
    } else if (level.convolver) {
      level.convolver->apply(limb_table(node.source), summation(node, result, 0));
    } else if (node.weights->kind() == Operator::Kind::dense) {
      sum_dense(node, result);
    } else {
      sum_sparse(node, level.own, result);
    }
    level.limbs = limbs;
  }
  level.is_stale = false;
  level.in_source.clear();
  level.in_addend.clear();
  return level.own.any();
}

// A scale is a power of two, so its products are exact but for underflow.
void FloatForms::write_coordinates(const Node& node, const LimbTable& result) {
  const Numbers& numbers = node.weights->weights();
  const Limbs weights = numbers.limbs(result.limbs),
              biases = node.biases ? node.biases->limbs(result.limbs) : Limbs{};
  const bool is_exact = numbers.all_doubles() && (!node.biases || node.biases->all_doubles());
  POLYREGIONS_INVARIANT(node.weights->kind() != Operator::Kind::convolution);  // no column comes twice
  std::fill_n(result.trailing, trailing_rows(size_, result.limbs) * result.width, 0.0);
  for (int form = 0; form < node.width; ++form) {
    if (form % 64 == 63) poll_interrupt();
    bool is_zero = !node.biases || node.biases->is_zero(form);
    for (int limb = 0; limb < biases.count; ++limb)
      limb_at(result, limb, size_ - 1, form) = biases.entries[limb][form];
    node.weights->for_each_term(form, [&](int column, size_t at) {
      const int c = model_.coordinates.positions[column];
      if (c < 0) return;
      is_zero = false;
      for (int limb = 0; limb < weights.count; ++limb)
        limb_at(result, limb, c, form) = weights.entries[limb][at] * model_.coordinates.scale[c];
    });
    if (!is_zero) bound_truncation(result, form, is_exact);
  }
}

// Where each unit is off or passes on one feature, nothing is rounded.
void FloatForms::write_outputs(const Node& node, const Level& level, const LimbTable& result) {
  const Stage& stage = model_.stages[node.stage];
  const LimbTable source = limb_table(node.source);
  const size_t from = source.width, to = result.width, size = size_;
  const size_t kept = trailing_rows(size_, std::min(source.limbs, result.limbs));
  const size_t given = trailing_rows(size_, source.limbs), wanted = trailing_rows(size_, result.limbs);
  level.own.for_each_group([&](int group, unsigned lanes) {
    for_each_lane(lanes, [&](int lane) {
      const int unit = 8 * group + lane;
      if (unit >= stage.units) return;
      const State state = level.states[unit];
      const double *leading = source.leading + stage.chosen(unit, state),
                   *trailing = kept ? source.trailing + stage.chosen(unit, state) : nullptr;
      const uint64_t mask = stage.kind == StageKind::hinge && state == 0 ? 0 : ~uint64_t{0};
      const auto pass = [&](double entry) {
        return std::bit_cast<double>(std::bit_cast<uint64_t>(entry) & mask);
      };
      for (size_t row = 0; row <= size; ++row) result.leading[row * to + unit] = pass(leading[row * from]);
      if (wanted == 0) return;
      for (size_t row = 1; row < wanted; ++row)
        result.trailing[row * to + unit] = row < kept ? pass(trailing[row * from]) : 0;
      double error = kept ? trailing[0] : leading[size * from];
      for (size_t row = kept; row < given; ++row) error += std::abs(trailing[row * from]);
      result.trailing[unit] = pass(inflated(error));
    });
  });
}

void FloatForms::scale_outputs(const Node& node, const Level& level, const LimbTable& result) {
  const Stage& stage = model_.stages[node.stage];
  const Limbs slopes[2] = {stage.slopes[0].limbs(result.limbs), stage.slopes[1].limbs(result.limbs)};
  double chosen[kMostLimbs][8];
  Summation sum{{{}, std::max(slopes[0].count, slopes[1].count)},
                {},
                stage.slopes[0].has_faint_entry() || stage.slopes[1].has_faint_entry(),
                {},
                result,
                room(scratch_, 16 * (kTermLimbs + size_t(size_) * result.limbs))};
  for (int limb = 0; limb < sum.weights.count; ++limb) sum.weights.entries[limb] = chosen[limb];
  const LimbTable source = limb_table(node.source);
  level.own.for_each_group([&](int group, unsigned) {
    int columns[8];
    for (int lane = 0; lane < 8; ++lane) {
      const int unit = columns[lane] = 8 * group + lane;
      const Limbs& slope = slopes[unit < stage.units ? level.states[unit] : 0];
      for (int limb = 0; limb < sum.weights.count; ++limb)
        chosen[limb][lane] = limb < slope.count ? slope.entries[limb][unit] : 0;
    }
    kernels_.sum_strips(sum, {0, 8, 8 * group, 0, 0, 0}, source, columns, 1);
  });
}

Summation FloatForms::summation(const Node& node, const LimbTable& result, int strips) {
  const Numbers& weights = node.weights->weights();
  return {weights.limbs(result.limbs),
          node.biases && has_biases_ ? node.biases->limbs(result.limbs) : Limbs{},
          weights.has_faint_entry(),
          node.addend < 0 ? LimbTable{} : limb_table(node.addend),
          result,
          room(scratch_, 8 * size_t(strips + 1) * (kTermLimbs + size_t(size_) * result.limbs))};
}

void FloatForms::sum_dense(const Node& node, const LimbTable& result) {
  const int columns = node.weights->columns();
  const size_t term_size = kTermLimbs + size_t(size_) * result.limbs;
  if (terms_.size() < columns * term_size) memory_.add(8.0 * double(columns * term_size - terms_.size()));
  double* terms = room(terms_, columns * term_size);
  int* indices = room(indices_, columns);
  const TermRun run{terms, indices,
                    kernels_.list_terms(limb_table(node.source), 0, 1, columns, result.limbs, terms, indices),
                    0};
  const Summation sum = summation(node, result, 0);
  for (int first = 0; first < node.width; first += 8) {
    count_products(8 * run.count * term_size);
    kernels_.sum_runs(sum, {size_t(first), size_t(node.width), first, first, 1, 8}, &run, 1);
  }
}

void FloatForms::sum_sparse(const Node& node, const Changes& changes, const LimbTable& result) {
  const Operator& weights = *node.weights;
  const Summation sum = summation(node, result, weights.most_terms());
  const LimbTable source = limb_table(node.source);
  changes.for_each_group([&](int group, unsigned) {
    const size_t first = weights.first_strip(group), strips = weights.first_strip(group + 1) - first;
    count_products(8 * (strips + 1) * size_ * result.limbs);
    kernels_.sum_strips(sum, {8 * first, 8, 8 * group, 8 * group, 1, 8}, source, weights.strip_columns(first),
                        int(strips));
  });
}

void FloatForms::count_products(size_t products) {
  if ((products_ += products) < kProductsBetweenPolls) return;
  products_ = 0;
  poll_interrupt();
}

void FloatForms::round_from_exact(int index, ExactForms& exact, const Integer& scale) {
  const LimbTable table = limb_table(index);
  for (const int reader : model_.nodes[index].readers) levels_[reader].is_stale = true;
  for (int form = 0; form < table.width; ++form) {
    const auto coefficients = exact.row(index, form);
    for (int c = 0; c < size_; ++c) {
      for (int limb = 0; limb < table.limbs; ++limb) {
        // Digits too small for a double are within the floor.
        const double digits = limb_of(coefficients[c], scale, limb);
        limb_at(table, limb, c, form) = std::isnan(digits) ? 0 : digits;
      }
    }
    bound_truncation(table, form, false);
    if (!is_zero(coefficients)) continue;
    table.leading[size_t(size_) * table.width + form] = 0;
    if (table.limbs > 1) table.trailing[form] = 0;
  }
}

double FloatForms::accuracy(int index) const {
  constexpr int kSampled = 16;
  const Level& level = levels_[index];
  const size_t width = model_.nodes[index].width, step = width / kSampled | 1;
  const double* errors = level.limbs > 1 ? level.trailing.data() : level.leading.data() + size_ * width;
  double error = 0, magnitude = 0;
  for (size_t form = 0; form < width; form += step) {
    error += errors[form];
    for (int c = 0; c < size_; ++c) magnitude += std::abs(level.leading[c * width + form]);
  }
  return error > 0 && magnitude > 0 ? std::log2(magnitude / error) : NAN;
}

}  // namespace polyregions
