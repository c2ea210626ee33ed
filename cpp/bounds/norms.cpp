#include "bounds/norms.hpp"

#include <numeric>

#include "arithmetic/interrupt.hpp"
#include "kernels/aligned.hpp"
#include "kernels/lanes.hpp"

namespace polyregions {
namespace {

constexpr int kMostSquarings = 8;

// Write |.| for the spectral norm and F for the Frobenius norm, which is no smaller. The rounded A A^T is
// within e = length * kEpsilon * F(A)^2 of the true one, so |fl(A A^T)| <= t^2 - e proves |A| <= t. Each such
// squaring brings F closer to |.|. Limits stay above 1/4, so kSlack covers underflow as well.
bool proves_spectral_norm(const FloatMatrix& matrix, size_t columns, double limit,
                          std::vector<double>& scratch) {
  const size_t rows = matrix.errors.size(), size = std::min(rows, columns);
  scratch.resize(2 * size * size);
  const double* factor = matrix.entries.data();
  size_t length = std::max(rows, columns), across = rows <= columns ? columns : 1,
         along = rows <= columns ? 1 : columns;
  for (int round = 0; round < kMostSquarings && limit > 0.25; ++round) {
    const double squares = std::inner_product(factor, factor + size * length, factor, 0.0) * kSlack;
    limit = limit * limit / kSlack;
    if (squares < limit) return true;
    if (!(squares < size)) return false;
    if (size > 64) poll_interrupt();
    double* product = &scratch[round % 2 * size * size];
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        double sum = 0;
        for (size_t k = 0; k < length; ++k)
          sum += factor[i * across + k * along] * factor[j * across + k * along];
        product[i * size + j] = product[j * size + i] = sum;
      }
    }
    limit -= length * kEpsilon * squares;
    factor = product;
    length = across = size;
    along = 1;
  }
  return false;
}

// The products of the rows from `first` up to `last` with themselves and all earlier ones.
POLYREGIONS_FUSED void multiply_rows(const double* rows, int length, int first, int last, double* gram,
                                     size_t stride) {
  for (int j = 0; j < last; ++j) {
    for (int i = std::max(first, j); i < last; ++i) {
      gram[i * stride + j] = gram[j * stride + i] =
          quad::dot(rows + size_t(i) * length, rows + size_t(j) * length, length);
    }
  }
}

// As above, |A|^2 <= |G| + e for G = fl(A A^T). G is symmetric, so |G| is at most its largest absolute row
// sum, and at most F(G). It is about F(G)^2 / trace(G) or more, which tells when to stop. Otherwise we bound
// it in the same way, scaled to a trace near 1. The root halves that bound's relative excess. kFloor covers
// underflow, and an overflow or a NaN reaches the trace.
double spectral_norm_above(Doubles factor, int size, double tolerance, double work) {
  const int length = int(factor.size() / size), stride = quad::padded(size);
  work -= 0.5 * size * size * length;
  if (work < 0) return kInfinity;
  Doubles gram(size_t(size) * stride);
  for (int first = 0; first < size; first += 16) {
    if (size > 64) poll_interrupt();
    multiply_rows(factor.data(), length, first, std::min(first + 16, size), gram.data(), stride);
  }
  factor = Doubles();
  double trace = 0, squares = 0, widest = 0;
  for (int i = 0; i < size; ++i) {
    const double* row = &gram[size_t(i) * stride];
    trace += row[i];
    squares += quad::dot(row, row, stride);
    widest = std::max(widest, quad::one_norm(row, stride));
  }
  if (!(trace < kInfinity)) return kInfinity;
  double bound = std::min(std::sqrt(squares), widest);
  if (is_moderate(trace) && bound * trace > squares * std::exp(2 * tolerance)) {
    const double unit = std::ldexp(1.0, std::ilogb(trace));
    for (double& entry : gram) entry *= 1 / unit;
    bound = std::min(bound, unit * spectral_norm_above(std::move(gram), size, 2 * tolerance, work));
  }
  return std::sqrt((bound + length * kEpsilon * trace) * kSlack + kFloor);
}

}  // namespace

// The 2-norm is at most the geometric mean of the other two.
double norm_from_sums(std::span<const double> by_row, std::span<const double> by_column, Norm norm) {
  const auto largest = [](std::span<const double> sums) {
    double most = 0;
    for (const double sum : sums) most = std::isnan(sum) ? kInfinity : std::max(most, sum);
    return most * kSlack + kFloor;
  };
  if (norm == Norm::two) return std::sqrt(largest(by_row) * largest(by_column));
  return largest(norm == Norm::one ? by_column : by_row);
}

// Rounding the entries moves the 2-norm by at most kEpsilon F, and F is at most the norm times the root of
// the rank. So kSlack covers that.
double norm_above(MatrixView matrix, Norm norm, double tolerance, double work) {
  const auto [entries, rows, columns, stride] = matrix;
  const int size = std::min(rows, columns);
  const size_t length = quad::padded(std::max(rows, columns));
  std::vector<double> by_row(rows), by_column(columns);
  Doubles factor(norm == Norm::two ? size * length : 0);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      const double entry = entries[i * stride + j];
      by_row[i] += std::abs(entry);
      by_column[j] += std::abs(entry);
      if (norm == Norm::two) factor[rows <= columns ? i * length + j : j * length + i] = entry;
    }
  }
  const double bound = norm_from_sums(by_row, by_column, norm);
  if (factor.empty()) return bound;
  return std::min(bound, spectral_norm_above(std::move(factor), size, tolerance, work) * kSlack);
}

// Norms grow with the magnitudes of the entries. The 2-norm is at most the Frobenius norm, and at most the
// geometric mean of the other two. A NaN reaches `squares`, and so makes the result infinite.
double norm_above(std::span<const double> magnitudes, std::span<const double> scale, Norm norm) {
  std::vector<double> columns(scale.size());
  double squares = 0, by_rows = 0, by_columns = 0;
  for (size_t first = 0; first < magnitudes.size(); first += scale.size()) {
    double sum = 0;
    for (size_t j = 0; j < scale.size(); ++j) {
      const double entry = magnitudes[first + j] / scale[j] + kFloor;
      sum += entry;
      squares += entry * entry;
      by_columns = std::max(by_columns, columns[j] += entry);
    }
    by_rows = std::max(by_rows, sum);
  }
  if (!(squares < kInfinity)) return kInfinity;
  if (norm == Norm::two) return std::sqrt(std::min(squares, by_rows * by_columns)) * kSlack;
  return (norm == Norm::one ? by_columns : by_rows) * kSlack;
}

// We divide the matrix by the level, and prove a norm of at most 1. The level's products with the scales are
// exact if they are normal. Dividing by one errs by 2 kEpsilon of the quotient, the level's own conversion
// included, or by an underflow, which kSlack covers. The sum of the rows' errors bounds all three norms of
// the error.
bool proves_norm_at_most(double level, FloatMatrix& matrix, std::span<const double> scale, Norm norm,
                         std::vector<double>& scratch) {
  const size_t rows = matrix.errors.size(), columns = scale.size();
  const auto [least, most] = std::ranges::minmax(scale);
  if (!std::isnormal(level) || !std::isnormal(level * least) || !std::isnormal(level * most)) return false;
  double error = 0;
  for (size_t i = 0; i < rows; ++i) {
    double magnitude = 0;
    for (size_t j = 0; j < columns; ++j)
      magnitude += std::abs(matrix.entries[i * columns + j] /= level * scale[j]);
    error += matrix.errors[i] / (level * least) * kSlack + 2 * kEpsilon * magnitude;
  }
  if (norm == Norm::two) return proves_spectral_norm(matrix, columns, (1 - error * kSlack) / kSlack, scratch);
  scratch.assign(norm == Norm::one ? columns : rows, error);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j)
      scratch[norm == Norm::one ? j : i] += std::abs(matrix.entries[i * columns + j]);
  }
  return std::ranges::all_of(scratch, [](double sum) { return sum * kSlack < 1; });
}

}  // namespace polyregions
