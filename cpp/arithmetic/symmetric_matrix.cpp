#include "arithmetic/symmetric_matrix.hpp"

#include <bit>
#include <cmath>
#include <optional>

#include "arithmetic/elimination.hpp"
#include "arithmetic/interrupt.hpp"
#include "arithmetic/roundoff.hpp"

namespace polyregions {
namespace {

// Fraction-free elimination (Bareiss 1968) on the upper triangle. Returns the determinant, or nothing if the
// matrix is not positive semidefinite.
std::optional<Integer> semidefinite_determinant(std::vector<IntegerVector> rows) {
  const size_t size = rows.size();
  Integer previous = 1, scratch;
  bool singular = false;
  for (size_t p = 0; p < size; ++p) {
    const Integer& pivot = rows[p][p];
    if (pivot < 0) return std::nullopt;
    singular |= pivot == 0;
    for (size_t i = p + 1; i < size; ++i) {
      poll_interrupt();
      if (pivot == 0 && rows[p][i] != 0) return std::nullopt;
      for (size_t j = i; pivot != 0 && j < size; ++j) {
        eliminate(rows[i][j], pivot, rows[p][i], rows[p][j], p == 0 ? nullptr : &previous, scratch);
      }
    }
    if (pivot != 0) previous = pivot;
  }
  return singular ? 0 : previous;
}

// The largest eigenvalue over the trace, by the norms of repeated squares. Nothing rests on its accuracy.
double guess_largest_share(const std::vector<IntegerVector>& rows, const Integer& trace) {
  const size_t size = rows.size();
  std::vector<double> power, square(size * size);
  for (const IntegerVector& row : rows) {
    for (const Integer& entry : row) power.push_back(quotient_to_double(entry, trace));
  }
  double share = 1;
  for (int round = 1; round <= 56; ++round) {
    double next_trace = 0;
    for (size_t i = 0; i < size; ++i) {
      poll_interrupt();
      for (size_t j = 0; j < size; ++j) {
        double& sum = square[i * size + j] = 0;
        for (size_t k = 0; k < size; ++k) sum += power[i * size + k] * power[j * size + k];
      }
      next_trace += square[i * size + i];
    }
    for (size_t at = 0; at < square.size(); ++at) power[at] = square[at] / next_trace;
    share *= std::pow(next_trace, std::ldexp(1, -round));
  }
  return share;
}

// The least positive double that passes a monotone check, which is taken to fail at 0 and to pass at
// infinity.
double least_passing(double guess, const auto& passes) {
  int64_t fails_at = 0, passes_at = std::bit_cast<int64_t>(kInfinity);
  int64_t trial = std::bit_cast<int64_t>(guess);
  for (int64_t step = 1; passes_at - fails_at > 1; step = std::min(2 * step, int64_t{1} << 51)) {
    if (trial <= fails_at || trial >= passes_at) trial = fails_at + (passes_at - fails_at) / 2;
    if (passes(std::bit_cast<double>(trial))) {
      trial = (passes_at = trial) - step;
    } else {
      trial = (fails_at = trial) + step;
    }
  }
  return std::bit_cast<double>(passes_at);
}

}  // namespace

SymmetricMatrix::SymmetricMatrix(const std::vector<RationalVector>& entries) {
  for (const RationalVector& row : entries) {
    for (const Rational& entry : row) denominator = lcm(denominator, entry.get_den());
  }
  for (const RationalVector& row : entries) {
    rows.emplace_back();
    for (const Rational& entry : row) rows.back().push_back(denominator / entry.get_den() * entry.get_num());
  }
}

SymmetricMatrix SymmetricMatrix::gram(std::span<const IntegerVector> vectors, const SymmetricMatrix* metric) {
  SymmetricMatrix result;
  result.rows.assign(vectors.size(), IntegerVector(vectors.size()));
  if (metric) result.denominator = metric->denominator;
  IntegerVector image;
  for (size_t i = 0; i < vectors.size(); ++i) {
    poll_interrupt();
    image.clear();
    for (int c = 0; metric && c < metric->size(); ++c) image.push_back(dot(metric->rows[c], vectors[i]));
    for (size_t j = i; j < vectors.size(); ++j) {
      result.rows[j][i] = result.rows[i][j] = dot(metric ? image : vectors[i], vectors[j]);
    }
  }
  return result;
}

Integer SymmetricMatrix::determinant_of_rows() const { return semidefinite_determinant(rows).value(); }

SymmetricMatrix SymmetricMatrix::inverse() const {
  std::vector<IntegerVector> columns(size(), IntegerVector(size()));
  for (int i = 0; i < size(); ++i) columns[i][i] = denominator;
  return SymmetricMatrix(solve(rows, std::move(columns)).value());
}

Rational SymmetricMatrix::determinant() const {
  Integer power;
  mpz_pow_ui(power.get_mpz_t(), denominator.get_mpz_t(), rows.size());
  return Rational(determinant_of_rows()) / power;
}

bool SymmetricMatrix::has_no_eigenvalue_above(const Rational& bound) const {
  std::vector<IntegerVector> gap = rows;
  for (int i = 0; i < size(); ++i) {
    for (Integer& entry : gap[i]) entry *= -bound.get_den();
    add_product(gap[i][i], bound.get_num(), denominator);
  }
  return semidefinite_determinant(std::move(gap)).has_value();
}

double SymmetricMatrix::root_of_largest_eigenvalue() const {
  Integer trace;
  for (int i = 0; i < size(); ++i) trace += rows[i][i];
  if (trace == 0) return 0;
  const double guess = std::sqrt(guess_largest_share(rows, trace) * quotient_to_double(trace, denominator));
  return least_passing(guess, [&](double root) { return has_no_eigenvalue_above(Rational(root) * root); });
}

}  // namespace polyregions
