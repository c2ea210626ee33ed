// The image of a box of many dimensions under a few linear forms, which is a zonotope of few dimensions.
#pragma once

#include <array>

#include "bounds/rows.hpp"

namespace polyregions {

constexpr int kMostImageDimensions = 24;
using ImageVector = std::array<double, kMostImageDimensions>;  // padded with zeros

// An affine form of the image's coordinates, which stands for one on the box.
struct ImageRow {
  static constexpr double kNorm = 2;  // bounds the constant plus BoxImage::farthest_at_most of the slopes

  ImageVector slopes{};
  double constant = 0;
  // On the whole box, a positive multiple of the true form is this close. That includes the roundings of the
  // row's value at a mixture of at most BoxImage::kMostTerms points.
  double error = 0;
  double extent = 0;  // the most that the slopes add to the constant, or take from it

  void negate();
  double value_at(const ImageVector& point) const;
  // At a mixture of points that BoxImage::farthest gave.
  ProvedSign sign_at(const ImageVector& point) const { return proved_sign(value_at(point), error); }
  ProvedSign sign_on_box() const { return proved_sign(constant, (extent + error) * kSlack); }
};

// The box is taken as centre + radii * x, for x in [-1, 1]^d, and its image as Q x. The rows of Q are floats
// that nearly span the forms. Nothing rests on how nearly: what a row loses is measured, and joins its error.
class BoxImage {
 public:
  // How many terms a mixture of points may have.
  static constexpr int kMostTerms = 128;
  // A mixture whose weights sum to no more than this is the image of a point in the true box.
  static constexpr double kMostWeight = 1 - 0x1p-24;

  // Whether the box is bounded, and wide beside the rounding of its sides.
  static bool suits(const FloatBox& box);
  // At most kMostImageDimensions forms.
  BoxImage(const FloatBox& box, std::span<const FloatRow> forms);

  int dimension() const { return dimension_; }
  void project(const FloatRow& row, ImageRow& image);
  // The largest product of the direction with a point of the image, and that point.
  double farthest(const ImageVector& direction, ImageVector& point) const;
  // A quick upper bound on that product.
  double farthest_at_most(const ImageVector& direction) const {
    double sum = 0;
    for (int i = 0; i < dimension_; ++i) sum += std::abs(direction[i]) * lengths_[i];
    return sum;
  }

 private:
  const double* axis(int i) const { return &axes_[size_t(i) * width_]; }
  void load_slopes(const FloatRow& row);
  double remove_axis(int i);

  const int width_;
  int dimension_ = 0;
  double reach_;
  Doubles centre_, radii_;
  Doubles axes_;           // the rows of Q
  ImageVector lengths_{};  // their 1-norms
  Doubles slopes_;
};

}  // namespace polyregions
