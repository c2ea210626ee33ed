#include "simplex/float_simplex.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/interrupt.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

// Entries this small, beside the others of their row or column, are taken for rounding errors.
constexpr double kNoise = 0x1p-36;
constexpr double kNegligibleCost = 0x1p-43;
constexpr double kCostPerturbation = 0x1p-24;
constexpr double kFarSide = 0x1p20;  // a variable is not sent so far without need

// Far more steps than a solve takes unless rounding has made it cycle.
int step_limit(const Tableau& tableau) { return 200 + 20 * (tableau.rows() + tableau.columns()); }

void poll_now_and_then(const Tableau& tableau, int step) {
  if (step % 64 == 63 || tableau.bytes() > 1 << 20) poll_interrupt();
}

// Costs under which the present point is the best, so that the dual method ends near it.
POLYREGIONS_CLONED void charge_for_moving(Tableau& tableau, const double* sizes) {
  const double *values = tableau.values(), *lowers = tableau.lowers(), *uppers = tableau.uppers();
  double* const costs = tableau.costs();
  const Lanes zero = {};
  for (int j = 0, width = tableau.width(); j < width; j += kLanes) {
    at(costs + j) = (at(values + j) == at(lowers + j) ? at(sizes + j) : zero) -
                    (at(values + j) == at(uppers + j) ? at(sizes + j) : zero);
  }
}

struct Violation {
  int row = -1;
  double squared_norm = 1;
};

// The row whose bound is farthest from the point, in the space of the columns (dual steepest edge).
POLYREGIONS_CLONED Violation worst_violation(const Tableau& tableau, double tolerance) {
  Violation worst;
  double worst_square = 0;
  const auto excess_of = [&](int i) {
    const Variable& variable = tableau.basic(i);
    return std::max(variable.lower - variable.value, variable.value - variable.upper);
  };
  const auto is_violated = [&](int i) { return excess_of(i) > tolerance; };
  quad::for_each_chosen(tableau.rows(), is_violated, [&](int i) __attribute__((always_inline)) {
    const double square = excess_of(i) * excess_of(i);
    const double squared_norm = 1 + quad::dot(tableau.row(i), tableau.row(i), tableau.width());
    if (square * worst.squared_norm > worst_square * squared_norm) {
      worst = {i, squared_norm};
      worst_square = square;
    }
  });
  return worst;
}

// Makes the basis optimal for costs near the present ones: by moving a variable where that is enough.
POLYREGIONS_CLONED void make_dual_feasible(Tableau& tableau, const double* jitters, double* targets) {
  const double *values = tableau.values(), *lowers = tableau.lowers(), *uppers = tableau.uppers();
  double* const costs = tableau.costs();
  const Lanes zero = {}, one = zero + 1;
  for (int j = 0, width = tableau.width(); j < width; j += kLanes) {
    const Lanes best = at(costs + j) > 0 ? at(lowers + j) : at(uppers + j);
    const Lanes value = at(targets + j) = ((best < kFarSide) & (best > -kFarSide)) ? best : at(values + j);
    // The sign that the cost must have for the variable to be best off where it is.
    const Lanes sign = (value == at(lowers + j) ? one : zero) - (value == at(uppers + j) ? one : zero);
    const Lanes size = sign * at(costs + j);
    at(costs + j) = sign * ((size > 0 ? size : zero) + kCostPerturbation * at(jitters + j));
  }
  tableau.move_all(targets);
}

POLYREGIONS_CLONED int steepest_column(const Tableau& tableau) {
  const double *values = tableau.values(), *lowers = tableau.lowers(), *uppers = tableau.uppers();
  Lanes steepest = Lanes{} + kNegligibleCost, best = Lanes{} - 1, columns = {0, 1, 2, 3};
  for (int j = 0, width = tableau.width(); j < width; j += kLanes, columns += kLanes) {
    const Lanes cost = at(tableau.costs() + j), size = cost > 0 ? cost : -cost;
    const auto gains = (size > steepest) & (at(values + j) != (cost > 0 ? at(lowers + j) : at(uppers + j)));
    steepest = gains ? size : steepest;
    best = gains ? columns : best;
  }
  int lane = 0;
  for (int k = 1; k < kLanes; ++k) lane = steepest[k] > steepest[lane] ? k : lane;
  return int(best[lane]);
}

// Moves the column's variable downhill until something meets a bound. False if nothing does.
bool descend(Tableau& tableau, int column, double tolerance) {
  const double sign = tableau.costs()[column] > 0 ? -1 : 1;
  const Variable moving = tableau.nonbasic(column);
  const double own_bound = sign > 0 ? moving.upper : moving.lower;
  double fastest = 1;
  for (int i = 0; i < tableau.rows(); ++i) fastest = std::max(fastest, std::abs(tableau.row(i)[column]));

  int stop = -1;
  double distance = std::abs(own_bound - moving.value), stop_value = 0;
  for (int i = 0; i < tableau.rows(); ++i) {
    const double rate = sign * tableau.row(i)[column];
    if (!(std::abs(rate) > kNoise * fastest)) continue;
    const double bound = rate > 0 ? tableau.basic(i).upper : tableau.basic(i).lower;
    // The tolerance settles near ties in favour of the larger pivot.
    const double room_to_move =
        std::max(0.0, (bound - tableau.basic(i).value) / rate) + tolerance / std::abs(rate);
    if (room_to_move < distance) std::tie(stop, distance, stop_value) = std::tuple(i, room_to_move, bound);
  }
  if (!(distance < kInfinity)) return false;
  if (stop < 0) {
    tableau.move(column, own_bound);
  } else {
    tableau.pivot(stop, column, stop_value);
  }
  return true;
}

}  // namespace

const double* FloatSimplex::jitters(int count) {
  while (int(jitters_.size()) < count) jitters_.push_back(jitter(unsigned(jitters_.size())));
  return jitters_.data();
}

FloatSimplex::Outcome FloatSimplex::satisfy(Tableau& tableau, double tolerance) {
  charge_for_moving(tableau, jitters(tableau.width()));
  return run_dual(tableau, tolerance);
}

FloatSimplex::Outcome FloatSimplex::minimize(Tableau& tableau, std::span<const double> costs,
                                             double tolerance) {
  tableau.set_costs(costs);
  make_dual_feasible(tableau, jitters(tableau.width()), room(targets_, tableau.width()));
  if (const Outcome outcome = run_dual(tableau, tolerance); outcome != Outcome::feasible) return outcome;

  tableau.set_costs(costs);
  for (int step = 0; step < step_limit(tableau); ++step) {
    poll_now_and_then(tableau, step);
    const int column = steepest_column(tableau);
    if (column < 0 || !descend(tableau, column, tolerance / 16)) return Outcome::feasible;
  }
  return Outcome::gave_up;
}

FloatSimplex::Outcome FloatSimplex::run_dual(Tableau& tableau, double tolerance) {
  for (int step = 0; step < step_limit(tableau); ++step) {
    poll_now_and_then(tableau, step);
    const auto [row, squared_norm] = worst_violation(tableau, tolerance);
    if (row < 0) return Outcome::feasible;
    const Variable& variable = tableau.basic(row);
    const double bound = variable.value < variable.lower ? variable.lower : variable.upper;
    const int column = take_long_step(tableau, row, bound, kNoise * std::sqrt(squared_norm));
    if (column < 0) {
      culprit_ = row;
      return Outcome::infeasible;
    }
    tableau.pivot(row, column, bound);
  }
  return Outcome::gave_up;
}

}  // namespace polyregions
