#include "pruning/maps.hpp"

#include <cmath>

#include "arithmetic/interrupt.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

// A sum of more products than this looks for an interrupt on its way.
constexpr size_t kProductsPerPoll = 1 << 20;

POLYREGIONS_CLONED void add_dense_image(const double* entries, int columns, int width, Weights weights,
                                        const double* vector, double* result) {
  for (int column = 0; column < columns; ++column, entries += width) {
    const double factor = vector[column];
    if (factor == 0) continue;
    if (weights == Weights::as_given) {
      quad::add_multiple(result, factor, entries, width);
      continue;
    }
    for (int j = 0; j < width; j += kLanes)
      at(result + j) += factor * (at(entries + j) < 0 ? -at(entries + j) : at(entries + j));
  }
}

POLYREGIONS_FUSED void add_dense_pullback(const double* entries, int columns, int width, Weights weights,
                                          const double* vector, const double* wanted, double* result) {
  const auto is_wanted = [&](int column) { return !wanted || wanted[column] != 0; };
  quad::for_each_chosen(columns, is_wanted, [&](int column) __attribute__((always_inline)) {
    const double* own = entries + size_t(column) * width;
    if (weights == Weights::as_given) {
      result[column] += quad::dot(own, vector, width);
      return;
    }
    Lanes sum = {};
    for (int j = 0; j < width; j += kLanes)
      sum += at(vector + j) * (at(own + j) < 0 ? -at(own + j) : at(own + j));
    result[column] += quad::total(sum);
  });
}

// The four places from `place` on, eight rows at a time. A new noise has a coefficient in just one vector, so
// most columns can often be left out.
POLYREGIONS_FUSED void add_dense_images(const double* entries, size_t width, std::span<const int> present,
                                        Block source, Block result, int place, int* columns) {
  size_t count = 0;
  for (const int column : present) {
    const auto is_used = at(source[column] + place) != 0;
    columns[count] = column;
    count += (is_used[0] | is_used[1] | is_used[2] | is_used[3]) != 0;
  }
  for (size_t row = 0; row < width; row += 8) {
    Lanes sums[8] = {};
    for (const int column : std::span(columns, count)) {
      const double* weights = entries + column * width + row;
      const Lanes vector = at(source[column] + place);
      for (int i = 0; i < 8; ++i) sums[i] += weights[i] * vector;
    }
    for (int i = 0; i < 8; ++i) at(result[int(row) + i] + place) += sums[i];
  }
}

POLYREGIONS_FUSED void add_dense_bounds(const double* entries, size_t width, std::span<const int> columns,
                                        Block source, Block result) {
  for (size_t row = 0; row < width; row += 8) {
    Lanes sizes[2] = {}, errors[2] = {};
    for (const int column : columns) {
      for (int half = 0; half < 2; ++half) {
        const Lanes weights = at(entries + column * width + row + half * kLanes),
                    magnitudes = weights > -weights ? weights : -weights;
        sizes[half] += source.sizes[column] * magnitudes;
        errors[half] += source.errors[column] * magnitudes;
      }
    }
    for (int half = 0; half < 2; ++half) {
      at(result.sizes + row + half * kLanes) += sizes[half];
      at(result.errors + row + half * kLanes) += errors[half];
    }
  }
}

POLYREGIONS_CLONED void add_row_images(const Operator& map, int row, Block source, double* sum) {
  const double* entries = map.weights().rounded();
  map.for_each_term(row, [&](int column, size_t index) __attribute__((always_inline)) {
    if (source.sizes[column] != 0) quad::add_multiple(sum, entries[index], source[column], source.length);
  });
}

void poll_at_row(int row) {
  if (row % 256 == 255) poll_interrupt();
}

}  // namespace

void add_image(const Operator& map, Weights weights, const double* vector, double* result) {
  const double* entries = map.weights().rounded();
  if (map.kind() == Operator::Kind::dense)
    return add_dense_image(entries, map.columns(), map.width(), weights, vector, result);
  for (int row = 0; row < map.width(); ++row) {
    poll_at_row(row);
    map.for_each_term(row, [&](int column, size_t index) {
      result[row] +=
          (weights == Weights::as_given ? entries[index] : std::abs(entries[index])) * vector[column];
    });
  }
}

void add_pullback(const Operator& map, Weights weights, const double* vector, const double* wanted,
                  double* result) {
  const double* entries = map.weights().rounded();
  if (map.kind() == Operator::Kind::dense)
    return add_dense_pullback(entries, map.columns(), map.width(), weights, vector, wanted, result);
  for (int row = 0; row < map.width(); ++row) {
    poll_at_row(row);
    if (vector[row] == 0) continue;
    map.for_each_term(row, [&](int column, size_t index) {
      result[column] +=
          (weights == Weights::as_given ? entries[index] : std::abs(entries[index])) * vector[row];
    });
  }
}

void add_images(const Operator& map, Block source, Block result, std::vector<int>& scratch) {
  if (map.kind() != Operator::Kind::dense) {
    for (int row = 0; result.length > 0 && row < map.width(); ++row) {
      poll_at_row(row);
      add_row_images(map, row, source, result[row]);
    }
    add_image(map, Weights::magnitudes, source.sizes, result.sizes);
    return add_image(map, Weights::magnitudes, source.errors, result.errors);
  }
  int* columns = room(scratch, 2 * (map.columns() + 1));
  size_t count = 0;
  for (int column = 0; column < map.columns(); ++column) {
    columns[count] = column;
    count += source.sizes[column] != 0;
  }
  const double* entries = map.weights().rounded();
  add_dense_bounds(entries, map.width(), {columns, count}, source, result);
  for (int place = 0; place < std::min(source.length, result.length); place += kLanes) {
    if (count * map.width() * source.length > kProductsPerPoll) poll_interrupt();
    add_dense_images(entries, map.width(), {columns, count}, source, result, place, columns + count);
  }
}

}  // namespace polyregions
