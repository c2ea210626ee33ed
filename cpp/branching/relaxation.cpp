#include "branching/relaxation.hpp"

#include <algorithm>

namespace polyregions {
namespace {

constexpr double kTolerance = 0x1p-40;
constexpr size_t kRowsAtOnce = 24;
constexpr double kWorkOfTableauEntry = 2.5;

}  // namespace

bool Relaxation::solve(const Circuit& circuit, const Plan& plan, const Support& box,
                       std::span<const float> sides, std::span<const Quest::Condition> conditions,
                       Batch& batch) {
  const std::span<const PlanView::Unit> units = plan.units();
  sides_.assign(sides.begin(), sides.end());
  units_.assign(units.size(), {});
  rows_.clear(), conditions_.clear(), uppers_.clear();
  columns_ = inputs_ = circuit.inputs;
  std::vector<int> variables;
  for (size_t slot = 0; slot < units.size(); ++slot) {
    if (sides[slot] == 0) units_[slot].column = columns_++;
    variables.push_back(units[slot].variable);
    uppers_.push_back(units[slot].upper);
  }
  const int least = columns_++;
  find_forms(circuit, plan, variables, batch, [&](size_t slot) -> Doubles& { return units_[slot].feature; });
  for (size_t slot = 0; slot < units.size(); ++slot) {
    Unit& unit = units_[slot];
    const auto combined = [&](double of_feature, double of_output, double constant) {
      Doubles form = unit.feature;
      for (double& entry : form) entry *= of_feature;
      if (unit.column >= 0) form[unit.column] = of_output * units[slot].upper;
      form.back() += constant;
      return add_row(std::move(form));
    };
    unit.below = combined(sides[slot] > 0 ? 1 : -1, 1, 0);
    if (unit.column >= 0)
      unit.above = combined(units[slot].chord, -1, -units[slot].chord * units[slot].lower);
  }
  variables.clear();
  for (const Quest::Condition& condition : conditions)
    variables.push_back(circuit.objective(condition.objective));
  std::vector<Doubles> forms(conditions.size());
  find_forms(circuit, plan, variables, batch, [&](size_t k) -> Doubles& { return forms[k]; });
  // The last column is the least condition less `middle`, in units in which it surely lies within (-2, 2).
  double size = 0, middle = kInfinity;
  for (const Doubles& form : forms) {
    double own = 0;
    for (int j = 0; j < least; ++j)
      own += std::abs(form[j]) * (j < inputs_ ? std::max(-box.lower[j], box.upper[j]) : 2);
    size = std::max(size, own), middle = std::min(middle, form.back());
  }
  for (size_t k = 0; k < forms.size(); ++k) {
    forms[k][least] = size > 0 ? -size : -1;
    forms[k].back() -= middle;
    conditions_.emplace_back(conditions[k].objective, add_row(std::move(forms[k])));
  }

  std::vector<double> lower(columns_, 0), upper(columns_, 2);
  std::copy_n(box.lower, inputs_, lower.begin());
  std::copy_n(box.upper, inputs_, upper.begin());
  lower[least] = -2;
  tableau_.reset(columns_, lower.data(), upper.data(), lower.data());
  if (!run()) return false;

  batch.prepare(circuit, plan);
  for (size_t slot = 0; slot < units.size(); ++slot) {
    const Unit& unit = units_[slot];
    const double on = multiplier(unit.below);
    const double off =
        unit.column >= 0 && point_[unit.column] <= kTolerance ? multipliers_[unit.column] / uppers_[slot] : 0;
    batch.unit(int(slot)).side.at[0] = sides[slot];
    batch.unit(int(slot)).choice.at[0] = float(unit.column < 0 ? on : on > 0 ? on / (on + off) : 0);
  }
  double total = 0;
  for (const auto& [objective, row] : conditions_) total += multiplier(row);
  if (!is_feasible_) return true;
  for (const auto& [objective, row] : conditions_)
    batch.seed(circuit.objective(objective)).at[0] += float(multiplier(row) / total);
  for (size_t slot = 0; slot < units.size(); ++slot) {
    if (sides[slot] != 0) batch.unit(int(slot)).choice.at[0] /= float(total);
  }
  return total > 0;
}

// A pass in which the open units are off leaves the slopes on their outputs as their coefficients.
void Relaxation::find_forms(const Circuit& circuit, const Plan& plan, std::span<const int> variables,
                            Batch& batch, const std::function<Doubles&(size_t)>& form_of) {
  std::vector<int> slots(circuit.variables.size(), -1);
  for (size_t slot = 0; slot < plan.units().size(); ++slot) slots[plan.units()[slot].variable] = int(slot);
  slopes_.resize(inputs_);
  Plan part;
  for (size_t first = 0, count; first < variables.size(); first += count) {
    const int level = circuit.level_of(variables[first]);
    for (count = 1; count < kBatch && first + count < variables.size(); ++count) {
      if (circuit.level_of(variables[first + count]) != level) break;
    }
    part.make(circuit, variables.subspan(first, count));
    batch.prepare(circuit, part);
    for (size_t lane = 0; lane < count; ++lane) batch.seed(variables[first + lane]).at[lane] = 1;
    for (size_t k = 0; k < part.units().size(); ++k) {
      std::ranges::fill(batch.unit(int(k)).side.at, sides_[slots[part.units()[k].variable]] > 0 ? 1 : -1);
      batch.unit(int(k)).choice = {};
    }
    const Batched<double> constants = batch.linearise(slopes_, outputs_);
    for (size_t lane = 0; lane < count; ++lane) {
      Doubles& form = form_of(first + lane);
      form.assign(quad::padded(columns_) + 1, 0);
      for (int j = 0; j < inputs_; ++j) form[j] = slopes_[j].at[lane];
      for (size_t k = 0; k < part.units().size(); ++k) {
        const int slot = slots[part.units()[k].variable];
        if (units_[slot].column >= 0) form[units_[slot].column] = outputs_[k].at[lane] * uppers_[slot];
      }
      form.back() = constants.at[lane];
    }
  }
}

int Relaxation::add_row(Doubles form) {
  const double norm = std::sqrt(quad::dot(form.data(), form.data(), int(form.size()) - 1)),
               scale = norm > 0 ? norm : 1;
  for (double& entry : form) entry /= scale;
  rows_.push_back({std::move(form), scale});
  return int(rows_.size()) - 1;
}

double Relaxation::value_of(const Doubles& form) const {
  return quad::dot(form.data(), point_.data(), int(form.size()) - 1) + form.back();
}

bool Relaxation::run() {
  std::vector<double> costs(columns_);
  costs.back() = -1;
  point_.assign(quad::padded(columns_), 0);
  std::vector<std::pair<double, int>> violated;
  for (const auto& [objective, row] : conditions_) violated.emplace_back(0, row);
  FloatSimplex::Outcome outcome;
  do {
    for (const auto& [value, index] : violated) {
      rows_[index].id = columns_ + tableau_.rows();
      tableau_.add_row(rows_[index].form.data(), rows_[index].form.back(), 0);
    }
    outcome = simplex_.minimize(tableau_, costs, kTolerance);
    work += kWorkOfTableauEntry * double(violated.size() + 8) * tableau_.rows() * columns_;
    tableau_.write_point(point_.data());
    violated.clear();
    for (int index = 0; outcome == FloatSimplex::Outcome::feasible && index < int(rows_.size()); ++index) {
      if (rows_[index].id >= 0) continue;
      if (const double value = value_of(rows_[index].form); value < -kTolerance)
        violated.emplace_back(value, index);
    }
    std::ranges::sort(violated);
    violated.resize(std::min(violated.size(), kRowsAtOnce));
  } while (!violated.empty());
  if (outcome == FloatSimplex::Outcome::gave_up) return false;

  is_feasible_ = outcome == FloatSimplex::Outcome::feasible;
  multipliers_.assign(columns_ + tableau_.rows(), 0);
  is_nonbasic_.assign(multipliers_.size(), false);
  const double* slopes = is_feasible_ ? tableau_.costs() : tableau_.row(simplex_.culprit());
  for (int column = 0; column < columns_; ++column) {
    multipliers_[tableau_.nonbasic(column).id] = std::abs(slopes[column]);
    is_nonbasic_[tableau_.nonbasic(column).id] = true;
  }
  if (!is_feasible_) multipliers_[tableau_.basic(simplex_.culprit()).id] = 1;
  return true;
}

int Relaxation::loosest_unit() const {
  int loosest = -1;
  double most = 0;
  for (int slot = 0; slot < int(units_.size()); ++slot) {
    const Unit& unit = units_[slot];
    if (unit.column < 0 || multiplier(unit.above) * rows_[unit.above].scale < kTolerance) continue;
    const double gap = point_[unit.column] * uppers_[slot] - std::max(value_of(unit.feature), 0.0);
    const double score = multiplier(unit.above) * (std::max(gap, 0.0) + kTolerance * uppers_[slot]);
    if (score > most) most = score, loosest = slot;
  }
  return loosest;
}

Corner Relaxation::corner(const Circuit& circuit, const Plan& plan) const {
  Corner corner;
  corner.point.assign(point_.begin(), point_.begin() + inputs_);
  for (int j = 0; j < inputs_; ++j) {
    if (!is_nonbasic_[j]) corner.free.push_back(j);
  }
  for (const Range& range : circuit.unit_ranges)
    corner.pattern.push_back(range.lower >= 0 && range.upper > 0);
  for (size_t slot = 0; slot < units_.size(); ++slot) {
    const Unit& own = units_[slot];
    const int unit = circuit.variables[plan.units()[slot].variable].unit;
    const bool is_zero = own.column < 0 || is_nonbasic_[own.column];
    if (is_zero && is_tight(own.below)) {
      unit >= 0 ? corner.units.push_back(unit) : corner.rows.push_back(Circuit::kDomainRow - unit);
    } else if (unit >= 0) {
      corner.pattern[unit] =
          own.column < 0 ? sides_[slot] > 0 : !is_zero && (is_tight(own.below) || value_of(own.feature) > 0);
    }
  }
  for (const int unit : corner.units) corner.pattern[unit] = false;
  for (const auto& [objective, row] : conditions_) {
    if (is_tight(row)) corner.conditions.push_back(objective);
  }
  return corner;
}

}  // namespace polyregions
