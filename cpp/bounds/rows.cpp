#include "bounds/rows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace polyregions {
namespace {

POLYREGIONS_CLONED void multiply(Doubles& entries, double factor) {
  double* const data = entries.data();
  for (size_t j = 0, width = entries.size(); j < width; j += kLanes) at(data + j) *= factor;
}

// The power of two that brings a normal number into [1/2, 1).
double reducing_scale(double number) {
  const uint64_t exponent = std::bit_cast<uint64_t>(number) >> 52;
  return std::bit_cast<double>((2045 - exponent) << 52);
}

// The form's error and the rounding of the sum are each at most their share of `error` times the largest
// entry of (point, 1).
POLYREGIONS_INLINED ProvedSign sign_of_value(const FloatRow& row, double value, double reach) {
  return std::abs(value) < kInfinity ? proved_sign(value, row.error * reach * kSlack) : ProvedSign::unknown;
}

}  // namespace

POLYREGIONS_CLONED double norm_of(const double* entries, int width) { return quad::one_norm(entries, width); }

// Scaling by a power of two is exact, but for underflow, which kFloor covers. The slack in the norm covers
// the roundings of its own sum, so the scaled 1-norm is below 1.
bool FloatRow::assign(std::span<const double> form, double form_error) {
  const int dimension = int(form.size()) - 1;
  slopes.resize(quad::padded(dimension));
  std::copy_n(form.begin(), dimension, slopes.begin());
  const double norm = (norm_of(slopes.data(), int(slopes.size())) + std::abs(form.back())) * kSlack;
  if (!(norm > 0x1p-900 && norm < 0x1p900)) return false;
  const double scale = reducing_scale(norm);
  multiply(slopes, scale);
  constant = form.back() * scale;
  error = (form_error * scale + double(form.size()) * kEpsilon) * kSlack + kFloor;
  through_origin = false;
  return true;
}

// Each entry is truncated, by less than kEpsilon of its size, and the largest is below 1.
bool FloatRow::assign(std::span<const Integer> form) {
  const long bits = bit_length(form);
  std::vector<double> rounded;
  double norm = 0;
  for (const Integer& entry : form) norm += std::abs(rounded.emplace_back(shifted_to_double(entry, -bits)));
  if (!assign(rounded, norm * kEpsilon * kSlack + kFloor)) return false;
  through_origin = form.back() == 0;
  return true;
}

void FloatRow::negate() {
  multiply(slopes, -1);
  constant = -constant;
}

POLYREGIONS_CLONED double FloatRow::value_at(const double* point) const {
  return quad::dot(slopes.data(), point, int(slopes.size())) + constant;
}

ProvedSign FloatRow::sign_at(const double* point, double reach) const {
  return sign_of_value(*this, value_at(point), reach);
}

POLYREGIONS_CLONED bool are_positive_at(std::span<const FloatRow* const> rows, const double* point,
                                        double reach) {
  if (rows.empty()) return true;
  return quad::with_width(int(rows[0]->slopes.size()), [&](auto width) __attribute__((always_inline)) {
    for (const FloatRow* row : rows) {
      const double value = quad::dot(row->slopes.data(), point, width) + row->constant;
      if (sign_of_value(*row, value, reach) != ProvedSign::positive) return false;
    }
    return true;
  });
}

FloatBox::FloatBox(Bounds lower, Bounds upper) : dimension(int(lower.size())) {
  for (Doubles* side : {&inner_lower, &inner_upper, &outer_lower, &outer_upper}) {
    side->resize(quad::padded(dimension));
  }
  for (int j = 0; j < dimension; ++j) {
    inner_lower[j] = lower[j] ? round_towards(*lower[j], kInfinity) : -kInfinity;
    outer_lower[j] = lower[j] ? round_towards(*lower[j], -kInfinity) : -kInfinity;
    inner_upper[j] = upper[j] ? round_towards(*upper[j], -kInfinity) : kInfinity;
    outer_upper[j] = upper[j] ? round_towards(*upper[j], kInfinity) : kInfinity;
    for (double side : {outer_lower[j], outer_upper[j]}) {
      bounded = bounded && std::isfinite(side);
      if (std::isfinite(side)) reach = std::max(reach, std::abs(side));
    }
  }
}

POLYREGIONS_CLONED double FloatBox::pull_inside(double* point) const {
  const Lanes never = Lanes{} + kInfinity;
  Lanes largest = Lanes{} + 1;
  for (int j = 0, width = int(inner_lower.size()); j < width; j += kLanes) {
    const Lanes lower = at(inner_lower.data() + j), upper = at(inner_upper.data() + j);
    Lanes x = at(point + j) > lower ? at(point + j) : lower;  // and so is no longer NaN
    at(point + j) = x = x < upper ? x : upper;
    const Lanes size = lower > upper ? never : x < 0 ? -x : x;
    largest = size > largest ? size : largest;
  }
  return quad::greatest(largest);
}

// The extremes are values at two corners, which err as in FloatRow::sign_at.
POLYREGIONS_CLONED bool FloatBox::keeps_sign(const FloatRow& row) const {
  if (!bounded) return false;
  const auto [lowest, highest] =
      range_in_box(row.slopes.data(), dimension, outer_lower.data(), outer_upper.data());
  const double clearance = std::max(lowest + row.constant, -(highest + row.constant));
  return clearance > row.error * reach * kSlack && clearance < kInfinity;
}

// Each slope gains the most at the side that it leads to. Where the box has no such side, it gains at most
// its magnitude times |z|. The gains are a dot product, whose terms sum in magnitude to at most mass_ *
// reach.
POLYREGIONS_CLONED Combination::Bound Combination::upper_on_box(const double* lower, const double* upper,
                                                                double reach, double share) const {
  Lanes gain = {}, open = {};
  for (int j = 0; j < width_; j += kLanes) {
    const Lanes slope = at(slopes + j), side = slope > 0 ? at(upper + j) : at(lower + j);
    const auto is_finite = (side < kInfinity) & (side > -kInfinity);
    gain += is_finite ? slope * side : Lanes{};
    open += is_finite ? Lanes{} : slope > 0 ? slope : -slope;
  }
  const double rounding = ((width_ + kExtraRoundings) * mass_ * reach + 2 * std::abs(share)) * kEpsilon;
  return {constant + quad::total(gain) + share + rounding * kSlack + kFloor,
          (error() + quad::total(open)) * kSlack};
}

}  // namespace polyregions
