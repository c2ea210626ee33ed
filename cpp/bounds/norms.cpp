#include "bounds/norms.hpp"

#include <numeric>

#include "arithmetic/interrupt.hpp"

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

}  // namespace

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
