#include "bounds/ball.hpp"

#include <cmath>

namespace polyregions {
namespace {

// The form is greatest on the 2-ball at steps min(t gain, room). Finds about that t, from below.
POLYREGIONS_CLONED double stretch_in_2_norm(const double* gains, const double* rooms, int width,
                                            double radius) {
  double stretch = 0;
  for (int round = 0; round < 8; ++round) {
    Lanes used = {}, free = {};
    for (int j = 0; j < width; j += kLanes) {
      const auto is_free = stretch * at(gains + j) < at(rooms + j);
      free += is_free ? at(gains + j) * at(gains + j) : Lanes{};
      used += is_free ? Lanes{} : at(rooms + j) * at(rooms + j);
    }
    const double next = std::sqrt((radius * radius - quad::total(used)) / quad::total(free));
    if (!(next > stretch * (1 + 0x1p-20))) break;
    stretch = next;
  }
  return stretch;
}

// On the 1-ball it is greatest after following the largest gains. Finds about the least of those.
POLYREGIONS_CLONED double price_in_1_norm(const double* gains, const double* rooms, int width,
                                          double radius) {
  Lanes largest = {};
  for (int j = 0; j < width; j += kLanes) largest = at(gains + j) > largest ? at(gains + j) : largest;
  double low = 0, high = quad::greatest(largest);
  for (int round = 0; round < 12; ++round) {
    const double price = (low + high) / 2;
    Lanes length = {};
    for (int j = 0; j < width; j += kLanes) length += at(gains + j) > price ? at(rooms + j) : Lanes{};
    (quad::total(length) > radius ? low : high) = price;
  }
  Lanes last = {};
  for (int j = 0; j < width; j += kLanes)
    last = ((at(gains + j) <= high) & (at(gains + j) > last) & (at(rooms + j) > 0)) ? at(gains + j) : last;
  return quad::greatest(last);
}

}  // namespace

Ball::Ball(const FloatBox& box, std::span<const double> lengths, std::span<const Integer> exact, Norm norm)
    : dimension_(box.dimension), width_(quad::padded(dimension_)), norm_(norm) {
  for (Doubles* array : {&centre, &scale, &inverse_scale, &room_below, &room_above, &gains_, &rooms_})
    array->resize(width_);

  for (int j = 0; j < dimension_; ++j) {
    centre[j] = quotient_to_double(exact[j], exact.back());
    scale[j] = lengths[j];
    inverse_scale[j] = 1 / scale[j];
    room_below[j] = std::max(0.0, centre[j] - box.outer_lower[j]) * scale[j];
    room_above[j] = std::max(0.0, box.outer_upper[j] - centre[j]) * scale[j];
    blur_ += (kEpsilon * std::abs(centre[j]) + kFloor) * scale[j];
    farthest_ = std::max(farthest_, std::abs(centre[j]));
  }
}

void Ball::narrow(Doubles& lower, Doubles& upper) const {
  for (int j = 0; j < dimension_; ++j) {
    const double half = (radius_ * inverse_scale[j] + kEpsilon * std::abs(centre[j])) * kSlack + kFloor;
    lower[j] = std::max(lower[j], centre[j] - half);
    upper[j] = std::min(upper[j], centre[j] + half);
  }
}

POLYREGIONS_CLONED void Ball::weigh(const double* slopes) {
  for (int j = 0; j < width_; j += kLanes) {
    const auto rises = at(slopes + j) > 0;
    at(&gains_[j]) = (rises ? at(slopes + j) : -at(slopes + j)) * at(&inverse_scale[j]);
    at(&rooms_[j]) = rises ? at(&room_above[j]) : at(&room_below[j]);
  }
}

// For any share a, Hoelder's inequality gives a . z <= a . centre + radius |a / scale|, in the dual norm. The
// limits on the share only make that tight. Scales are powers of two, so the roundings are those of the sums,
// and one of each slope that stays.
POLYREGIONS_CLONED double Ball::take_share(double* slopes, double reach) {
  if (norm_ == Norm::infinity) return 0;
  weigh(slopes);
  const bool is_round = norm_ == Norm::two;
  const double limit = is_round ? 1 / stretch_in_2_norm(gains_.data(), rooms_.data(), width_, radius_)
                                : price_in_1_norm(gains_.data(), rooms_.data(), width_, radius_);
  const double mass = quad::one_norm(slopes, width_);
  Lanes at_centre = {}, squares = {};
  for (int j = 0; j < width_; j += kLanes) {
    const Lanes most = is_round ? limit * at(&rooms_[j]) : Lanes{} + limit;
    const Lanes taken = most < at(&gains_[j]) ? most : at(&gains_[j]);
    const Lanes share = (at(slopes + j) > 0 ? taken : -taken) * at(&scale[j]);
    at(slopes + j) -= share;
    at_centre += share * at(&centre[j]);
    squares += taken * taken;
  }
  const double dual = is_round ? std::sqrt(quad::total(squares) + kFloor * kFloor) : limit;
  const double rounding = mass * (reach + farthest_) * ((dimension_ + kExtraRoundings) * kEpsilon);
  return quad::total(at_centre) + (radius_ * dual + rounding) * kSlack + kFloor;
}

double Ball::distance_to(const double* point) const {
  double size = 0;
  for (int j = 0; j < dimension_; ++j) {
    const double step = std::abs(point[j] - centre[j]) * scale[j];
    size = norm_ == Norm::infinity ? std::max(size, step) : size + (norm_ == Norm::one ? step : step * step);
  }
  return norm_ == Norm::two ? std::sqrt(size) : size;
}

// Coordinates that still have room move together at their speeds, until the gain is made or some run out.
void Ball::rise(const double* slopes, double gain, double* point) {
  weigh(slopes);
  std::ranges::copy(centre, point);
  for (bool is_blocked = true; is_blocked;) {
    double steepest = 0, rate = 0;
    for (int j = 0; j < dimension_; ++j) steepest = std::max(steepest, gains_[j] *= rooms_[j] > 0);
    const auto speed = [&](int j) -> double {
      return norm_ == Norm::two ? gains_[j] : norm_ == Norm::one ? gains_[j] == steepest : gains_[j] > 0;
    };
    for (int j = 0; j < dimension_; ++j) rate += speed(j) * gains_[j];
    const double time = gain / rate;
    if (!std::isfinite(time)) return;
    is_blocked = false;
    for (int j = 0; j < dimension_; ++j) {
      if (gains_[j] == 0) continue;
      const double step = std::min(time * speed(j), rooms_[j]);
      point[j] = centre[j] + std::copysign(step, slopes[j]) * inverse_scale[j];
      if (step != rooms_[j]) continue;
      gain -= step * gains_[j];
      rooms_[j] = 0;
      is_blocked = true;
    }
  }
}

}  // namespace polyregions
