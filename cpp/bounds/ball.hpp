// The points of the domain's box that are near a centre. Lengths are the chart's, and points the model's.
#pragma once

#include "arithmetic/norm.hpp"
#include "bounds/rows.hpp"

namespace polyregions {

class Ball {
 public:
  // The centre is a homogeneous point of the box. A step of 1 along axis j has the length scale[j], a power
  // of two.
  Ball(const FloatBox& box, std::span<const double> scale, std::span<const Integer> centre, Norm norm);

  Norm norm() const { return norm_; }
  // It is enlarged by the rounding of the centre, so that the ball about `centre` holds the true one.
  void set_radius(double radius) { radius_ = (radius + blur_) * kSlack; }
  double radius() const { return radius_; }

  // Narrows a box to the cube around the ball.
  void narrow(Doubles& lower, Doubles& upper) const;
  // Splits a linear form in two: a share that the ball bounds best, and a rest that the box does. The rest
  // stays in `slopes`, no steeper than before. Returns a bound on the share on the ball, which also covers
  // the rounding of the split. `reach` bounds the coordinates.
  double take_share(double* slopes, double reach);

  // These two prove nothing. The second gives the nearest point at which a linear form has risen by `gain`,
  // or has risen as far as the box allows.
  double distance_to(const double* point) const;
  void rise(const double* slopes, double gain, double* point);

  // Padded with zeros. The last two are how far the box goes, in the chart.
  Doubles centre, scale, inverse_scale, room_below, room_above;

 private:
  void weigh(const double* slopes);

  const int dimension_, width_;
  const Norm norm_;
  double blur_ = kFloor, radius_ = kInfinity, farthest_ = 0;
  Doubles gains_, rooms_;  // of a form, in the chart: each slope's magnitude, and how far it can be followed
};

}  // namespace polyregions
