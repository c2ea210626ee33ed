#include "bounds/refutation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace polyregions {

RefutationChecker::RefutationChecker(FloatBox::Bounds lower, FloatBox::Bounds upper)
    : lower_(lower),
      upper_(upper),
      box_(lower, upper),
      slopes_(box_.outer_lower.size()),
      kept_(slopes_.size()) {}

POLYREGIONS_CLONED Combination RefutationChecker::combine(const Refutation& refutation, Rows rows) {
  Combination sum(slopes_.data(), int(slopes_.size()));
  for (const auto& [index, weight] : refutation.shares) sum.add(weight, *rows[index]);
  return sum;
}

// Each slope must be known to fall towards any infinite side; the true maximum is then at a finite corner,
// where the form's error is at most `error` times the box's reach. The rounding of the value at that corner
// is in the rows' errors already, since the combination's 1-norm is at most the total weight.
// Coordinates at which `kept` is zero, if it is given, are known to have no true slope.
POLYREGIONS_CLONED bool RefutationChecker::is_negative(double constant, double error,
                                                       const double* kept) const {
  const Lanes zero = {}, never = zero + kInfinity;
  Lanes highest = zero;
  for (int j = 0, width = int(slopes_.size()); j < width; j += kLanes) {
    const Lanes slope = at(slopes_.data() + j);
    const Lanes lower = at(box_.outer_lower.data() + j), upper = at(box_.outer_upper.data() + j);
    const auto escapes = ((upper == never) & (slope >= -error)) | ((lower == -never) & (slope <= error));
    const Lanes term = escapes ? never : slope * (slope > 0 ? upper : lower);
    highest += kept ? (at(kept + j) > 0 ? term : zero) : term;
  }
  const double maximum = quad::total(highest) + constant;
  return maximum > -kInfinity && -maximum > error * box_.reach * kSlack;
}

bool RefutationChecker::holds_by_intervals(const Refutation& refutation, Rows rows) {
  const Combination sum = combine(refutation, rows);
  return is_negative(sum.constant, sum.error(), nullptr);
}

// Let B hold, as its columns, the slopes of all shares but the first on as many coordinates. Keep the first
// weight, and change the others by B^-1 times the true combination's slopes on those coordinates: they then
// cancel exactly. The change has a 1-norm of at most `shift`, so smaller weights may not stay positive, and
// it moves the combination by at most `shift` times the largest 1-norm of a true row.
bool RefutationChecker::holds_by_elimination(const Refutation& refutation, Rows rows, int rank) {
  const size_t size = refutation.shares.size() - 1, choices = refutation.cancelled.size();
  if (size > choices) return false;
  columns_.resize(size);
  room(work_, size * (size + choices + 2 * kLanes));
  room(defect_, size + kLanes);
  invert(refutation, rows);
  const Combination sum = combine(refutation, rows);
  double residual = sum.error();
  for (int column : columns_) residual += std::abs(slopes_[column]);
  const double shift = inverse_norm(refutation, rows) * residual * kSlack;

  double row_norm = 1;
  bool through_origin = true;
  for (const auto& [index, weight] : refutation.shares) {
    if (!(weight > shift)) return false;
    row_norm = std::max(row_norm, 1 + rows[index]->error);
    through_origin = through_origin && rows[index]->through_origin;
  }
  const double error = (sum.error() + shift * row_norm) * kSlack;

  // If the rows of B span all the slopes, a combination that is level along its coordinates is constant.
  if (std::min(rank, box_.dimension) <= int(columns_.size())) {
    return through_origin || -sum.constant > error;
  }
  std::ranges::fill(kept_, 1);
  for (int column : columns_) kept_[column] = 0;
  return is_negative(sum.constant, error, kept_.data());
}

// Gauss-Jordan elimination, which also chooses the coordinates of B. Row i of `work_` starts as the slopes of
// share i + 1 and then a row of the identity. That second part ends as column i of an estimate of B^-1.
POLYREGIONS_CLONED void RefutationChecker::invert(const Refutation& refutation, Rows rows) {
  const int size = int(refutation.shares.size()) - 1, choices = int(refutation.cancelled.size());
  const int left = quad::padded(choices), width = left + quad::padded(size);
  std::fill_n(work_.begin(), size_t(size) * width, 0);
  const auto row = [&](int i) { return work_.data() + size_t(i) * width; };
  for (int i = 0; i < size; ++i) {
    const double* slopes = rows[refutation.shares[i + 1].row]->slopes.data();
    for (int c = 0; c < choices; ++c) row(i)[c] = slopes[refutation.cancelled[c]];
    row(i)[left + i] = 1;
  }
  for (int i = 0; i < size; ++i) {
    double* const pivot = row(i);
    int best = 0;
    for (int c = 1; c < choices; ++c) best = std::abs(pivot[c]) > std::abs(pivot[best]) ? c : best;
    columns_[i] = refutation.cancelled[best];
    const double scale = 1 / pivot[best];
    for (int j = 0; j < width; j += kLanes) at(pivot + j) *= scale;
    for (int other = 0; other < size; ++other) {
      if (other != i) quad::add_multiple(row(other), -row(other)[best], pivot, width);
    }
  }
}

// A bound on the 1-norm of the true B^-1, or infinity. For any matrix R, if |I - R B| <= 1/2 then B is
// invertible and |B^-1| <= 2 |R|. Column i of R B differs from its computed value by at most |R| times the
// error of row i, which covers the rounding too, as B has no more rows than there are coordinates.
POLYREGIONS_CLONED double RefutationChecker::inverse_norm(const Refutation& refutation, Rows rows) {
  const int size = int(columns_.size()), width = quad::padded(size);
  const int left = quad::padded(int(refutation.cancelled.size()));
  const auto estimate = [&](int c) { return work_.data() + size_t(c) * (left + width) + left; };
  double norm = 0;
  for (int c = 0; c < size; ++c) {
    const double column_norm = quad::one_norm(estimate(c), width);
    if (!(column_norm < kInfinity)) return kInfinity;
    norm = std::max(norm, column_norm);
  }
  double* const defect = defect_.data();
  for (int i = 0; i < size; ++i) {
    const FloatRow& row = *rows[refutation.shares[i + 1].row];
    std::fill_n(defect, width, 0);
    for (int c = 0; c < size; ++c) quad::add_multiple(defect, row.slopes[columns_[c]], estimate(c), width);
    defect[i] -= 1;
    if (!((quad::one_norm(defect, width) + norm * row.error) * kSlack < 0.5)) return kInfinity;
  }
  return 2 * norm * kSlack;
}

bool RefutationChecker::holds_exactly(const Refutation& refutation,
                                      std::span<const IntegerSystem::Row> forms) {
  exact_rows_.resize(forms.size() - 1);
  std::iota(exact_rows_.begin(), exact_rows_.end(), 1);
  columns_ = refutation.cancelled;
  system_.factor(forms, exact_rows_, columns_);
  const std::span weights(room(weights_, columns_.size()), columns_.size());
  for (size_t c = 0; c < columns_.size(); ++c) weights[c] = -forms[0][columns_[c]];
  const Integer first_weight = system_.solve_transposed(weights);
  if (std::ranges::any_of(weights, [](const Integer& weight) { return weight < 0; })) return false;

  Rational maximum;
  for (int j = 0; j <= box_.dimension; ++j) {
    coefficient_ = first_weight * forms[0][j];
    for (size_t i = 0; i < weights.size(); ++i)
      add_product(coefficient_, weights[i], forms[exact_rows_[i]][j]);
    if (coefficient_ == 0) continue;
    if (j == box_.dimension) return maximum + coefficient_ <= 0;
    const std::optional<Rational>& side = coefficient_ > 0 ? upper_[j] : lower_[j];
    if (!side) return false;
    maximum += coefficient_ * *side;
  }
  return maximum <= 0;
}

}  // namespace polyregions
