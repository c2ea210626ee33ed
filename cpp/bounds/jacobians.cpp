#include "bounds/jacobians.hpp"

#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

// The effort for one 2-norm.
constexpr double kTolerance = 0x1p-12, kBlockTolerance = 0x1p-5, kMostWork = 0x1p27;

// At least the norm of the sum of M[g] U[g]. In the maximum norm, the U's on top of each other still have a
// norm of at most 1, so that one block will do. In the 2-norm, for any a[g] > 0, the a[g] U[g] on top of each
// other have a norm of at most |a|. That leaves the M[g] / a[g] side by side, which we write to the stack.
// With a[g]^2 = |M[g]| this is no more than the sum of the blocks' norms.
double norm_of_sum(JacobianSet::Stack& stack, const JacobianSet::Groups& groups) {
  const int length = stack.length, count = int(stack.entries.size() / length);
  const auto norm_of_columns = [&](int first, int last, double tolerance) {
    const MatrixView block{stack.entries.data() + first, count, last - first, size_t(length)};
    return norm_above(block, groups.norm, tolerance, kMostWork);
  };
  if (count == 0) return 0;
  if (groups.norm == Norm::infinity) return norm_of_columns(0, length, 0);
  double sum = 0;
  int first = 0;
  for (const int end : groups.ends) {
    const int last = std::min(end, length);
    const double norm = norm_of_columns(first, last, kBlockTolerance), root = std::sqrt(norm);
    sum += norm;
    for (int row = 0; row < count; ++row) {
      for (int c = first; c < last; ++c) stack.entries[size_t(row) * length + c] /= root;
    }
    first = last;
  }
  if (groups.norm == Norm::one || sum == kInfinity) return sum * kSlack;
  return std::min(sum, std::sqrt(sum) * norm_of_columns(0, length, kTolerance)) * kSlack;
}

}  // namespace

void JacobianSet::reset(int rows, int columns) {
  length = quad::padded(columns);
  entries.assign(size_t(rows) * length, 0);
  sizes.assign(rows, 0);
  errors.assign(rows, 0);
}

// The scales are powers of two, so only underflow errs.
void JacobianSet::load(int row, const double* form, size_t stride, double error,
                       std::span<const double> scale) {
  if (error == 0) return;
  double least = kInfinity;
  for (size_t c = 0; c < scale.size(); ++c) {
    (*this)[row][c] = form[c * stride] / scale[c];
    least = std::min(least, scale[c]);
  }
  sizes[row] = quad::one_norm((*this)[row], length) * kSlack + kFloor;
  errors[row] = error / least * kSlack + kFloor;
}

// So far a size bounds the magnitudes of all the row's terms. The weights' own rounding and the addend count
// as one more term each. Sizes would compound from sum to sum, so they are then measured afresh.
void JacobianSet::finish_sum(int terms, const JacobianSet* addend) {
  for (int row = 0; row < int(sizes.size()); ++row) {
    if (addend) {
      quad::add_multiple((*this)[row], 1, (*addend)[row], addend->length);
      sizes[row] += addend->sizes[row];
      errors[row] += addend->errors[row];
    }
    errors[row] = (errors[row] + (terms + 2) * kEpsilon * sizes[row]) * kSlack + kFloor;
    sizes[row] = quad::one_norm((*this)[row], length) * kSlack + kFloor;
  }
}

// A unit's row is the mean of its choices, plus the deviation of the one that it makes. Two choices have
// opposite deviations, so one stands for both. Picking rows and changing their signs raises no norm. So if r
// bounds the norm of all the deviations, each over its stretch, those of a region are the stretches times r U
// for a new U. In the maximum norm, each unit can have its own r.
//
// Let S be the sum of the choices' sizes. A slope's rounding costs 2 u S, and computing a deviation 3 u S.
// The mean of two is off by 2 u S, so their deviations miss being opposite by 4 u S.
void JacobianSet::pass_units(const JacobianSet& features, std::span<const std::vector<Choice>> units,
                             const double* stretches, Groups& groups, Stack& stack) {
  const int open = int(std::ranges::count_if(units, [](const auto& choices) { return choices.size() > 1; }));
  const int known = features.length, first = groups.ends.back();
  reset(int(units.size()), first + open);
  stack = {{}, known, {}};
  std::vector<double> radii(units.size());
  int column = first - 1;
  for (int unit = 0; unit < int(units.size()); ++unit) {
    const std::vector<Choice>& choices = units[unit];
    column += choices.size() > 1;
    for (const auto [feature, slope] : choices) {
      if (slope == 0) continue;
      quad::add_multiple((*this)[unit], slope / double(choices.size()), features[feature], known);
      sizes[unit] += std::abs(slope) * features.sizes[feature] * kSlack + kFloor;
      errors[unit] += std::abs(slope) * features.errors[feature];
    }
    if (sizes[unit] == 0) continue;
    errors[unit] = (errors[unit] + 5 * kEpsilon * sizes[unit]) * kSlack + kFloor;
    for (const auto [feature, slope] : std::span(choices).subspan(choices.size() <= 2)) {
      for (int c = 0; c < known; ++c)
        stack.entries.push_back((slope * features[feature][c] - (*this)[unit][c]) / stretches[unit]);
      stack.columns.push_back(column);
      const double size = quad::one_norm(&stack.entries[stack.entries.size() - known], known);
      radii[unit] = std::isnan(size) ? kInfinity : std::max(radii[unit], size);
    }
  }
  if (open == 0) return;
  if (groups.norm != Norm::infinity) std::ranges::fill(radii, norm_of_sum(stack, groups));
  groups.ends.push_back(first);
  for (int unit = 0; unit < int(units.size()); ++unit) {
    if (units[unit].size() <= 1) continue;
    const double radius = product_above(radii[unit], stretches[unit]);
    (*this)[unit][groups.ends.back()++] = radius;
    sizes[unit] = (sizes[unit] + radius) * kSlack;
  }
}

// The sum of the rows' errors bounds all three norms of the error.
double JacobianSet::norm_above(std::span<const int> rows, const Groups& groups, Stack& stack) const {
  stack = {{}, length, {}};
  double error = 0;
  for (const int row : rows) {
    stack.entries.insert(stack.entries.end(), (*this)[row], (*this)[row] + length);
    error += errors[row];
  }
  return std::isnan(error) ? kInfinity : (norm_of_sum(stack, groups) + error) * kSlack;
}

}  // namespace polyregions
