#include "cells/simplex_cells.hpp"

#include <algorithm>
#include <numeric>

#include "arithmetic/interrupt.hpp"
#include "cells/dependences.hpp"
#include "simplex/linear_program.hpp"

namespace polyregions {
namespace {

// How far inside its rows a witness is sought. With proofs, a cell thinner than the margin only takes longer.
// Without them it is lost, so the margin is then as small as the simplex method allows.
constexpr double kMargin = 0x1p-28, kUncertifiedMargin = 0x1p-36;

// Beyond this, cells low in the stack give up their tableaus, and start again from their witnesses.
constexpr size_t kTableauBytes = 16 << 20;

}  // namespace

SimplexCells::SimplexCells(Features& features)
    : ProgramStack(features),
      domain_(features.model().domain),
      dimension_(features.model().dimension()),
      margin_(features.certified() ? kMargin : kUncertifiedMargin),
      checker_(domain_.lower, domain_.upper) {
  for (const IntegerVector& form : domain_.rows) {
    FloatRow row;
    if (!row.assign(form)) continue;
    domain_rows_.push_back(std::move(row));
    domain_forms_.push_back(&form);
  }
  for (const FloatRow& row : domain_rows_) rows_.push_back(&row);

  Cell& domain = top();
  domain.witness.resize(quad::padded(dimension_));
  restart(domain, margin_);
  solve(domain);
}

State SimplexCells::leader(int stage, int unit) {
  const Stage& own = features_.model().stages[stage];
  State leader = 0;
  double highest = -kInfinity;
  for (State k = 0; k < own.rank; ++k) {
    features_.load({stage, own.feature(unit, k)}, form_.data());
    const double value =
        std::inner_product(form_.begin(), form_.end() - 1, top().witness.data(), form_.back());
    if (value > highest) leader = k, highest = value;
  }
  return leader;
}

Side SimplexCells::side(const Test& test) {
  if (!load(test, test_row_)) return Side::nonpositive;
  Cell& cell = top();
  const ProvedSign seen = sign_at_witness(cell, test_row_);
  if (seen != ProvedSign::unknown && checker_.box().keeps_sign(test_row_)) return side_of(seen);
  if (seen != ProvedSign::positive && !has_interior(cell, {test, true})) return Side::nonpositive;
  return seen == ProvedSign::negative || has_interior(cell, {test, false}) ? Side::both : Side::positive;
}

// Of the checks of a refutation, only the first shows that its combination is negative, and never zero.
bool SimplexCells::stays_negative(const Test& test) {
  if (!load(test, test_row_)) return false;
  Cell& part = begin_part(top(), {test, true});
  list_rows(part);
  return simplex_.satisfy(part.tableau, part.margin / 8) == FloatSimplex::Outcome::infeasible &&
         part.tableau.read_refutation(simplex_.culprit(), refutation_) &&
         checker_.holds_by_intervals(refutation_, rows_);
}

ProvedSign SimplexCells::sign_at_witness(const Cell& cell, const FloatRow& row) const {
  return cell.has_witness() ? row.sign_at(cell.witness.data(), cell.reach) : ProvedSign::unknown;
}

// The part of `parent` on one side of the test in test_row_, with its tableau but no witness yet.
SimplexCells::Cell& SimplexCells::begin_part(Cell& parent, const Cut& cut) {
  if (!parent.has_tableau) {
    list_rows(parent);
    restart(parent, margin_);
  }
  POLYREGIONS_INVARIANT(parent.tableau.rows() == int(domain_rows_.size()) + parent.depth);
  Cell& part = new_part(parent, cut);
  part.witness.resize(quad::padded(dimension_));
  part.row = test_row_;
  if (!cut.positive) part.row.negate();
  part.reach = kInfinity;
  part.margin = parent.margin;
  part.tableau = parent.tableau;
  part.tableau.add_row(part.row, margin_);
  part.has_tableau = true;
  return part;
}

void SimplexCells::make_part(Cell& parent, const Cut& cut) {
  load(cut.test, test_row_);
  Cell& part = begin_part(parent, cut);
  if (sign_at_witness(parent, part.row) == ProvedSign::positive) {
    part.witness = parent.witness;
    part.reach = parent.reach;
  } else {
    solve_twice(part);
  }
}

void SimplexCells::after_push() {
  POLYREGIONS_INVARIANT(!features_.certified() || sign_at_witness(top(), top().row) != ProvedSign::negative);
  if (top().tableau.bytes() * stack_.size() <= kTableauBytes) return;
  constexpr int kAlwaysKept = 4;
  size_t bytes = 0;
  for (int i = int(stack_.size()) - 1; i >= 0; --i) {
    Cell& cell = *stack_[i];
    if (i < size()) bytes += cell.tableau.bytes();
    if (i < size() + kAlwaysKept && (i >= size() - kAlwaysKept || bytes <= kTableauBytes)) continue;
    cell.tableau = {};
    cell.has_tableau = false;
  }
}

void SimplexCells::list_rows(const Cell& cell) {
  const int unchanged = list_path(cell);
  rows_.resize(domain_rows_.size() + cell.depth);
  for (int i = unchanged; i < cell.depth; ++i) rows_[domain_rows_.size() + i] = &path_[i]->row;
}

// A tableau of the listed rows, free of all earlier rounding, at the witness or else near the origin.
void SimplexCells::restart(Cell& cell, double margin) {
  const FloatBox& box = checker_.box();
  cell.tableau.reset(dimension_, box.inner_lower.data(), box.inner_upper.data(),
                     cell.has_witness() ? cell.witness.data() : nullptr);
  for (const FloatRow* row : rows_) cell.tableau.add_row(*row, margin);
  cell.margin = std::min(margin, margin_);
  cell.has_tableau = true;
}

bool SimplexCells::has_interior(Cell& parent, const Cut& cut) {
  if (++questions_ % 256 == 0) poll_interrupt();
  Cell& part = begin_part(parent, cut);
  const Verdict verdict = solve_twice(part);
  const bool found = verdict == Verdict::interior ||
                     (verdict == Verdict::unknown && features_.certified() && has_interior_exactly());
  return part.is_ready = found;
}

// If the first try proves nothing, the tableau has drifted or the margin does not suit the cell.
SimplexCells::Verdict SimplexCells::solve_twice(Cell& cell) {
  list_rows(cell);
  const Verdict verdict = solve(cell);
  if (verdict != Verdict::unknown) return verdict;
  ++statistics.undecided;
  double error = 0;
  for (const FloatRow* row : rows_) error = std::max(error, row->error);
  const double reach = checker_.box().pull_inside(cell.witness.data());
  restart(cell, 8 * error * reach);
  return solve(cell);
}

// Leaves a point in `witness` in any case, which after a failure tells how far out the cell lies.
SimplexCells::Verdict SimplexCells::solve(Cell& cell) {
  using Outcome = FloatSimplex::Outcome;
  refuting_.clear();
  const Outcome outcome = simplex_.satisfy(cell.tableau, cell.margin / 8);
  cell.has_tableau = false;
  if (outcome == Outcome::infeasible && refute(cell)) return Verdict::empty;
  cell.tableau.write_point(cell.witness.data());
  if (outcome != Outcome::feasible) return Verdict::unknown;

  const double reach = checker_.box().pull_inside(cell.witness.data());
  if (features_.certified() && !are_positive_at(rows_, cell.witness.data(), reach)) return Verdict::unknown;
  cell.reach = reach;
  cell.has_tableau = true;
  return Verdict::interior;
}

bool SimplexCells::refute(const Cell& cell) {
  if (!cell.tableau.read_refutation(simplex_.culprit(), refutation_)) return !features_.certified();
  if (features_.certified() && !refutation_holds()) return false;
  const int first_cut = int(domain_rows_.size());
  for (const auto& share : refutation_.shares) {
    if (share.row >= first_cut) refuting_.push_back(path_[share.row - first_cut]);
  }
  return true;
}

bool SimplexCells::refutation_holds() {
  if (checker_.holds_by_intervals(refutation_, rows_)) return true;

  const int first_cut = int(domain_rows_.size()), shares = int(refutation_.shares.size());
  tests_.clear();
  for (const auto& share : refutation_.shares) {
    if (share.row >= first_cut) tests_.push_back(path_[share.row - first_cut]->cut.test);
  }
  const bool is_full = tests_.empty() || shares > dimension_;
  const int rank = is_full ? dimension_ : rank_bound(features_, tests_) + shares - int(tests_.size());
  if (checker_.holds_by_elimination(refutation_, rows_, rank)) return true;

  ++statistics.undecided;
  ++statistics.exact;
  room(forms_, shares);
  form_spans_.clear();
  for (int i = 0; i < shares; ++i) {
    load_exact_row(refutation_.shares[i].row, forms_[i]);
    form_spans_.emplace_back(forms_[i]);
  }
  return checker_.holds_exactly(refutation_, form_spans_);
}

void SimplexCells::load_exact_row(int index, IntegerVector& form) {
  const int first_cut = int(domain_rows_.size());
  if (index < first_cut) {
    form = *domain_forms_[index];
  } else {
    const Cut& cut = path_[index - first_cut]->cut;
    const auto exact = features_.exact().form(cut.test);
    form.assign(exact.begin(), exact.end());
    if (!cut.positive) negate(form);
  }
}

bool SimplexCells::has_interior_exactly() {
  ++statistics.exact;
  Inequalities cell{std::vector<IntegerVector>(rows_.size()), domain_.lower, domain_.upper};
  for (int i = 0; i < int(rows_.size()); ++i) {
    load_exact_row(i, cell.rows[i]);
    make_primitive(cell.rows[i]);
  }
  return satisfy_strictly(std::move(cell)).has_value();
}

}  // namespace polyregions
