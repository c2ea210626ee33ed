#include "bounds/box_image.hpp"

#include <cmath>

#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

constexpr int kBlock = 4 * kLanes;  // coordinates that `farthest` takes at a time

// The sides, the centre and the radius of a coordinate round by less than 2^-50 of its largest side in all,
// which is 2^-31 of the radius of a box that `suits`. So the widened box holds the true one, and the true one
// holds the widened one shrunk by BoxImage::kMostWeight, even if the weights' own sum has rounded.
constexpr double kLeastRelativeWidth = 0x1p-18, kWidening = 1 + 0x1p-30;

// A form that adds less than this to the span of the earlier ones gets no axis.
constexpr double kLeastNovelty = 0x1p-44;

}  // namespace

void ImageRow::negate() {
  for (double& slope : slopes) slope = -slope;
  constant = -constant;
}

POLYREGIONS_CLONED double ImageRow::value_at(const ImageVector& point) const {
  return quad::dot(slopes.data(), point.data(), kMostImageDimensions) + constant;
}

bool BoxImage::suits(const FloatBox& box) {
  for (int j = 0; j < box.dimension; ++j) {
    const double lower = box.outer_lower[j], upper = box.outer_upper[j];
    if (!(upper - lower > kLeastRelativeWidth * std::max(-lower, upper) + kFloor)) return false;
  }
  return box.reach < 0x1p100;
}

BoxImage::BoxImage(const FloatBox& box, std::span<const FloatRow> forms)
    : width_((box.dimension + kBlock - 1) & -kBlock),
      reach_(box.reach),
      centre_(width_),
      radii_(width_),
      slopes_(width_) {
  for (int j = 0; j < box.dimension; ++j) {
    centre_[j] = (box.outer_lower[j] + box.outer_upper[j]) / 2;
    radii_[j] = (box.outer_upper[j] - box.outer_lower[j]) / 2 * kWidening;
  }
  const auto length = [&] { return std::sqrt(quad::dot(slopes_.data(), slopes_.data(), width_)); };
  for (const FloatRow& form : forms) {
    load_slopes(form);
    const double whole = length();
    for (int i = 0; i < 2 * dimension_; ++i) remove_axis(i % dimension_);  // twice, as once can cancel
    const double novel = length();
    if (!(novel > kLeastNovelty * whole + kFloor)) continue;
    for (const double slope : slopes_) axes_.push_back(slope / novel);
    lengths_[dimension_] = norm_of(axis(dimension_), width_);
    ++dimension_;
  }
}

POLYREGIONS_CLONED void BoxImage::load_slopes(const FloatRow& row) {
  const int count = int(row.slopes.size());
  for (int j = 0; j < count; j += kLanes) at(&slopes_[j]) = at(&row.slopes[j]) * at(&radii_[j]);
}

// Returns the multiple of the axis that it took from the slopes.
POLYREGIONS_CLONED double BoxImage::remove_axis(int i) {
  const double share = quad::dot(slopes_.data(), axis(i), width_);
  quad::add_multiple(slopes_.data(), -share, axis(i), width_);
  return share;
}

// The row errs by at most its error times the reach on the box, and moving it to the coordinates x rounds by
// less than twice that. Its slopes g there are Q^T a plus a rest, which changes no value by more than its
// 1-norm. Let M = |constant| + |g| + sum |a_i| |Q_i|, in 1-norms. Then these round by at most kEpsilon M
// times:
//   n + 1 for the rest, and d for |g|;
//   d for a point Q x, kMostTerms for a mixture of such points, and n + 1 for the row's value there;
//   n + d for the 1-norm of Q^T times a Combination of rows, which covers its own sums.
// The first line and either of the others make less than 2 (d + n + kMostTerms).
void BoxImage::project(const FloatRow& row, ImageRow& image) {
  load_slopes(row);
  image = {};
  image.constant = row.value_at(centre_.data());
  image.extent = norm_of(slopes_.data(), width_);
  for (int i = 0; i < dimension_; ++i) image.slopes[i] = remove_axis(i);
  const double size = std::abs(image.constant) + image.extent + farthest_at_most(image.slopes);
  const double rounding = 2 * (width_ + dimension_ + kMostTerms) * kEpsilon * size;
  image.error = (3 * row.error * reach_ + norm_of(slopes_.data(), width_) + rounding) * kSlack + kFloor;

  // A power of two that brings the size near 1 changes no digit, and kFloor covers underflow.
  const double scale = std::ldexp(1, -std::ilogb(size + kFloor));
  for (double& slope : image.slopes) slope *= scale;
  image.constant *= scale;
  image.extent *= scale;
  image.error = image.error * scale + kFloor;
}

// The point is the image of a corner, even where a product has rounded to the wrong sign.
POLYREGIONS_CLONED double BoxImage::farthest(const ImageVector& direction, ImageVector& point) const {
  const Lanes one = Lanes{} + 1;
  Lanes sums[kMostImageDimensions], product = {};
  for (int i = 0; i < dimension_; ++i) sums[i] = Lanes{};
  for (int j = 0; j < width_; j += kBlock) {
    Lanes corner[4] = {};
    for (int i = 0; i < dimension_; ++i) {
      for (int k = 0; k < 4; ++k) corner[k] += direction[i] * at(axis(i) + j + k * kLanes);
    }
    for (Lanes& part : corner) {
      const Lanes sign = part < 0 ? -one : one;
      product += sign * part;
      part = sign;
    }
    for (int i = 0; i < dimension_; ++i) {
      const double* entries = axis(i) + j;
      sums[i] += (corner[0] * at(entries) + corner[1] * at(entries + kLanes)) +
                 (corner[2] * at(entries + 2 * kLanes) + corner[3] * at(entries + 3 * kLanes));
    }
  }
  point = {};
  for (int i = 0; i < dimension_; ++i) point[i] = quad::total(sums[i]);
  return quad::total(product);
}

}  // namespace polyregions
