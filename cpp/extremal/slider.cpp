#include "extremal/slider.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace polyregions {
namespace {

// The places on either side are at 1, 1.5, 2, 3, 4, 6 and so on, so the leading bits of a float say which.
constexpr int kSide = 32, kPlaces = 2 * kSide;
constexpr int kPlaceShift = 22, kFirstPlace = std::bit_cast<int32_t>(1.0f) >> kPlaceShift;

double place(int index) {
  const int outward = index < kSide ? kSide - 1 - index : index - kSide;
  return (index < kSide ? -1 : 1) * std::bit_cast<float>((kFirstPlace + outward) << kPlaceShift);
}

// The places that are past this one, as seen from zero.
uint64_t places_beyond(float position) {
  const int passed =
      std::clamp((std::bit_cast<int32_t>(std::abs(position)) >> kPlaceShift) - kFirstPlace + 1, 0, kSide);
  constexpr uint64_t kNegative = (uint64_t(1) << kSide) - 1;
  return position > 0 ? ~kNegative << passed : kNegative >> passed;
}

}  // namespace

void Slider::hold(std::span<double> row, Dice& dice) {
  row_ = row;
  const int n = int(row.size()), points = int(backdrop.points.size()) / (n + 1);
  gaps_.resize(points), slopes_.resize(points), wins_.resize(points), coordinates_.resize(points * n);
  for (int p = 0; p < points; ++p) {
    const double* const point = &backdrop.points[p * (n + 1)];
    const double shrink = 1 / std::sqrt(std::inner_product(point, point + n, point, 0.0));
    gaps_[p] = shrink * std::inner_product(point, point + n, row.data(), -point[n]);
    for (int j = 0; j < n; ++j) coordinates_[j * points + p] = shrink * point[j];
  }
  double near = INFINITY;
  for (int draw = 0; draw < 4; ++draw) near = std::min(near, std::abs(gaps_[dice.below(points)]) + 1e-9);
  // A direction is drawn from the ellipsoid in which the gaps change by about their own size, or by `near`.
  metric_.assign(n * n, 0);
  for (int p = 0; p < points; ++p) {
    const double weight = 1 / (gaps_[p] * gaps_[p] + near * near);
    for (int i = 0; i < n; ++i) {
      const double x = weight * coordinates_[i * points + p];
      for (int j = 0; j <= i; ++j) metric_[i * n + j] += x * coordinates_[j * points + p];
    }
  }
  for (int i = 0; i < n; ++i) {
    double* const own = &metric_[i * n];
    // Every pivot is then at least 1, whatever the points are.
    own[i] += 1 + 1e-12 * own[i];
    for (int j = 0; j <= i; ++j) {
      const double rest = own[j] - std::inner_product(own, own + j, &metric_[j * n], 0.0);
      own[j] = j < i ? rest / metric_[j * n + j] : std::sqrt(std::max(rest, 1.0));
    }
  }
}

void Slider::choose_direction(Dice& dice) {
  const int n = int(row_.size());
  const double size = 0.2 + 0.2 * dice.uniform();
  direction_.resize(n);
  for (int i = n - 1; i >= 0; --i) {
    double rest = size * dice.bell();
    for (int j = i + 1; j < n; ++j) rest -= metric_[j * n + i] * direction_[j];
    direction_[i] = rest / metric_[i * n + i];
  }
}

void Slider::slide(double temperature, Dice& dice) {
  const int n = int(row_.size()), points = int(gaps_.size());
  choose_direction(dice);
  std::ranges::fill(slopes_, 0);
  for (int j = 0; j < n; ++j) {
    const double step = direction_[j];
    for (int p = 0; p < points; ++p) slopes_[p] += step * coordinates_[j * points + p];
  }
  for (int p = 0; p < points; ++p)
    wins_[p] = places_beyond(float(-gaps_[p]) / float(slopes_[p])) ^ -uint64_t(gaps_[p] > 0);

  // A region is missing on an interval of places, so only the changes from place to place are added up.
  std::array<int, kPlaces + 1> regions{};
  const auto miss = [&](uint64_t interval) {
    if (interval) --regions[std::countr_zero(interval)], ++regions[std::bit_width(interval)];
  };
  int part = 0, corner = 0;
  for (const int cell_end : backdrop.cells) {
    uint64_t somewhere = 0;
    for (; part < cell_end; ++part) {
      uint64_t everywhere = ~uint64_t(0);
      for (const int end = backdrop.parts[part]; corner < end; ++corner) {
        const uint64_t wins = wins_[backdrop.corners[corner]];
        everywhere &= wins, somewhere |= wins;
      }
      miss(everywhere);
    }
    miss(~somewhere);
  }
  std::partial_sum(regions.begin(), regions.end(), regions.begin());

  const int most = *std::max_element(regions.begin(), regions.end() - 1);
  std::array<double, kPlaces> odds;
  double total = 0;
  for (int i = 0; i < kPlaces; ++i) {
    const double loss = (most - regions[i]) / temperature;
    odds[i] = total += loss < 12 ? std::min(std::abs(place(i)), 6.0) * std::exp(-loss) : 0;
  }
  const auto chosen = std::lower_bound(odds.begin(), odds.end() - 1, total * dice.uniform());
  const double step = place(int(chosen - odds.begin()));
  for (int j = 0; j < n; ++j) row_[j] += step * direction_[j];
  for (int p = 0; p < points; ++p) gaps_[p] += step * slopes_[p];
}

}  // namespace polyregions
