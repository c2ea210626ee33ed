#include "simplex/image_program.hpp"

#include <cmath>
#include <numeric>

#include "kernels/lanes.hpp"
#include "simplex/tableau.hpp"

namespace polyregions {
namespace {

// These steer the search, and decide nothing.
constexpr double kRowMargin = 0x1p-30, kRowTolerance = kRowMargin / 8;
constexpr double kLeastPivot = 0x1p-32, kLeastGain = 0x1p-30;
constexpr int kMostPivots = 200, kMostPointsForEachAxis = 10;

// Two fixed points for each axis, one that is in use, and a few spare.
constexpr int columns_for(int dimension) { return quad::padded(3 * dimension + 2); }
constexpr int kMostColumns = columns_for(kMostImageDimensions);
static_assert(kMostColumns < BoxImage::kMostTerms);

}  // namespace

void ImageProgram::reset(const BoxImage& image) {
  dimension_ = image.dimension();
  columns_ = columns_for(dimension_);
  points_.assign(size_t(dimension_) * columns_, 0);
  for (int axis = 0; axis < dimension_; ++axis) {
    ImageVector direction{}, point;
    direction[axis] = 1;
    image.farthest(direction, point);
    for (int i = 0; i < dimension_; ++i) {
      coordinates(i)[2 * axis] = point[i];
      coordinates(i)[2 * axis + 1] = -point[i];
    }
  }
  entries_.assign(columns_, 1);
  values_.assign(1, 0);
  basic_.assign(1, -1);
  nonbasic_.resize(columns_);
  std::iota(nonbasic_.begin(), nonbasic_.end(), 0);
}

POLYREGIONS_CLONED void ImageProgram::add_row(const ImageRow& row) {
  const int last = height(), columns = columns_;
  double gains[kMostColumns];
  for (int j = 0; j < columns; j += kLanes) {
    Lanes sum = {};
    for (int i = 0; i < dimension_; ++i) sum += row.slopes[i] * at(coordinates(i) + j);
    at(gains + j) = sum;
  }
  entries_.resize(entries_.size() + columns);
  double* const added = entries(last);
  for (int j = 0; j < columns; ++j) added[j] = nonbasic_[j] < columns ? gains[nonbasic_[j]] : 0;
  double value = row.constant - 2 * row.error - kRowMargin * jitter(last);
  for (int i = 1; i < last; ++i) {
    if (basic_[i] >= columns) continue;
    value += gains[basic_[i]] * values_[i];
    quad::add_multiple(added, gains[basic_[i]], entries(i), columns);
  }
  values_.push_back(value);
  basic_.push_back(columns + last - 1);
}

POLYREGIONS_CLONED void ImageProgram::pivot(int row, int column) {
  const int columns = columns_, count = height();
  double* const values = values_.data();
  double *const solved = entries(row), *other = entries(0);
  const double inverse = 1 / solved[column], step = -values[row] * inverse;
  for (int j = 0; j < columns; j += kLanes) at(solved + j) *= -inverse;
  for (int i = 0; i < count; ++i, other += columns) {
    if (i == row) continue;
    const double slope = other[column];
    quad::add_multiple(other, slope, solved, columns);
    other[column] = slope * inverse;
    values[i] += slope * step;
  }
  solved[column] = inverse;
  values[row] = step;
  std::swap(basic_[row], nonbasic_[column]);
}

// Beside the length of its row (dual steepest edge). 0 if none is.
POLYREGIONS_CLONED int ImageProgram::most_violated() const {
  int worst = 0;
  double worst_square = 0;
  for (int i = 1; i < height(); ++i) {
    if (!(values_[i] < -kRowTolerance)) continue;
    const double* row = &entries_[size_t(i) * columns_];
    const double square = values_[i] * values_[i] / (kLeastPivot + quad::dot(row, row, columns_));
    if (square > worst_square) worst = i, worst_square = square;
  }
  return worst;
}

// The ratio test of the dual method. -1 if no column raises the row.
POLYREGIONS_CLONED int ImageProgram::cheapest_repair(int row) {
  const double *costs = entries(0), *slopes = entries(row);
  const Lanes never = Lanes{} + kInfinity;
  Lanes lowest = never, best = Lanes{} - 1, index = {0, 1, 2, 3};
  for (int j = 0; j < columns_; j += kLanes, index += kLanes) {
    const Lanes cost = at(costs + j), slope = at(slopes + j);
    const Lanes price = slope > kLeastPivot ? ((cost > 0 ? cost : Lanes{}) + kLeastGain) / slope : never;
    best = price < lowest ? index : best;
    lowest = price < lowest ? price : lowest;
  }
  return int(quad::greatest(lowest == quad::least(lowest) ? best : Lanes{} - 1));
}

// The ratio test of the primal method. 0 if no variable falls.
int ImageProgram::first_to_vanish(int column) {
  int first = 0;
  double nearest = kInfinity;
  for (int i = 1; i < height(); ++i) {
    const double rate = -entries(i)[column];
    const double distance =
        rate > kLeastPivot ? (std::max(values_[i], 0.0) + kRowTolerance / 16) / rate : kInfinity;
    if (distance < nearest) first = i, nearest = distance;
  }
  return first;
}

bool ImageProgram::minimize() {
  for (int step = 0; step < kMostPivots; ++step) {
    const int column = int(std::min_element(entries(0), entries(0) + columns_) - entries(0));
    if (!(entries(0)[column] < -kLeastGain)) return true;
    const int row = first_to_vanish(column);
    if (row == 0) return false;
    pivot(row, column);
  }
  return false;
}

// The rows, weighted as a row of the tableau suggests: the total weight, or one that cannot be repaired.
POLYREGIONS_CLONED Combination ImageProgram::combine(Rows rows, int row, ImageVector& slopes) {
  Combination sum(slopes.data(), kMostImageDimensions);
  if (basic_[row] >= columns_) sum.add(1, *rows[basic_[row] - columns_]);
  for (int j = 0; j < columns_; ++j) {
    if (nonbasic_[j] < columns_) continue;
    const double weight = row == 0 ? entries(row)[j] : -entries(row)[j];
    if (weight > 0 && weight < 0x1p100) sum.add(weight, *rows[nonbasic_[j] - columns_]);
  }
  return sum;
}

// The rest of the weight goes to the origin, which is the image of the centre.
bool ImageProgram::find_witness(Rows rows, ImageVector& witness) {
  witness = {};
  double total = 0;
  for (int i = 1; i < height(); ++i) {
    if (basic_[i] >= columns_) continue;
    total += std::abs(values_[i]);
    for (int axis = 0; axis < dimension_; ++axis) witness[axis] += values_[i] * coordinates(axis)[basic_[i]];
  }
  const auto holds = [&](const ImageRow* row) { return row->sign_at(witness) == ProvedSign::positive; };
  return total <= BoxImage::kMostWeight && std::ranges::all_of(rows, holds);
}

// In the place of the point that is of least use. False if the new one is of none.
bool ImageProgram::add_point(Rows rows, const ImageVector& point) {
  int column = -1;
  for (int j = 0; j < columns_; ++j) {
    const bool is_spare = nonbasic_[j] >= 2 * dimension_ && nonbasic_[j] < columns_;
    if (is_spare && (column < 0 || entries(0)[j] > entries(0)[column])) column = j;
  }
  if (column < 0) return false;
  for (int axis = 0; axis < dimension_; ++axis) coordinates(axis)[nonbasic_[column]] = point[axis];

  // A unit of its weight adds its gain to each row. The other variables must take that back from those rows
  // that are held at zero.
  const auto gain = [&](int variable) {
    const ImageRow& row = *rows[variable - columns_];
    return row.value_at(point) - row.constant;
  };
  int held[kMostColumns], count = 0;
  double gains[kMostColumns];
  for (int j = 0; j < columns_; ++j) {
    if (nonbasic_[j] >= columns_) held[count] = j, gains[count++] = gain(nonbasic_[j]);
  }
  for (int i = 0; i < height(); ++i) {
    double slope = i == 0 ? 1 : basic_[i] >= columns_ ? gain(basic_[i]) : 0;
    for (int k = 0; k < count; ++k) slope -= entries(i)[held[k]] * gains[k];
    entries(i)[column] = slope;
  }
  return entries(0)[column] < -kLeastGain;
}

ImageProgram::Verdict ImageProgram::solve(const BoxImage& image, Rows rows, ImageVector& witness,
                                          int& calls) {
  ImageVector slopes;
  for (int step = 0; const int row = most_violated(); ++step) {
    const int column = cheapest_repair(row);
    if (column < 0) {
      const Combination sum = combine(rows, row, slopes);
      return sum.constant + image.farthest_at_most(slopes) < -sum.error() ? Verdict::empty : Verdict::unknown;
    }
    if (step == kMostPivots) return Verdict::unknown;
    pivot(row, column);
  }
  for (int points = 0; !(values_[0] < BoxImage::kMostWeight); ++points) {
    const Combination sum = combine(rows, 0, slopes);
    ImageVector point;
    ++calls;
    if (sum.constant + image.farthest(slopes, point) < -sum.error()) return Verdict::empty;
    if (points == kMostPointsForEachAxis * dimension_ || !add_point(rows, point) || !minimize())
      return Verdict::unknown;
  }
  return find_witness(rows, witness) ? Verdict::interior : Verdict::unknown;
}

}  // namespace polyregions
