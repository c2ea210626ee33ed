#include "arithmetic/lifting.hpp"

#include <algorithm>

#include "arithmetic/interrupt.hpp"
#include "arithmetic/modular.hpp"

namespace polyregions {
namespace {

using Digit = Modulo<(uint64_t{1} << 61) - 1>;

Integer nearest_zero(const Integer& number, const Integer& modulus) {
  const Integer remainder = number % modulus;
  return 2 * remainder > modulus ? Integer(remainder - modulus) : remainder;
}

// The denominator of a fraction that is congruent to `number` and whose numerator is at most `bound`.
Integer small_denominator(const Integer& number, const Integer& modulus, const Integer& bound) {
  Integer larger = modulus, smaller = abs(number), previous = 0, denominator = 1, quotient;
  for (int step = 1; smaller > bound; ++step) {
    if (step % 256 == 0) poll_interrupt();
    mpz_tdiv_qr(quotient.get_mpz_t(), larger.get_mpz_t(), larger.get_mpz_t(), smaller.get_mpz_t());
    add_product(previous, quotient, denominator);
    larger.swap(smaller);
    previous.swap(denominator);
  }
  return denominator;
}

// Guesses fractions with one denominator from their residues. Returns that, or 0 if the modulus is too small.
Integer reconstruct(std::span<const Integer> residues, const Integer& modulus,
                    std::span<Integer> numerators) {
  const Integer bound = sqrt(modulus) >> 16;  // so that a chance fit is rare
  Integer denominator = 1;
  for (const Integer& number : residues) {
    poll_interrupt();
    denominator *= small_denominator(nearest_zero(number * denominator, modulus), modulus, bound);
    if (denominator > bound) return 0;
  }
  for (size_t i = 0; i < residues.size(); ++i) {
    poll_interrupt();
    numerators[i] = nearest_zero(residues[i] * denominator, modulus);
  }
  return denominator;
}

}  // namespace

// Gauss-Jordan elimination in place. Exchanging two rows of a matrix exchanges two columns of its inverse.
bool Lifting::factor(std::span<const Integer> matrix, size_t size) {
  matrix_ = matrix;
  size_ = size;
  inverse_.resize(size * size);
  std::ranges::transform(matrix, inverse_.begin(), [](const Integer& entry) { return Digit::of(entry); });
  const auto row = [&](size_t i) { return std::span(inverse_).subspan(i * size, size); };
  std::vector<size_t> exchanged(size);
  for (size_t step = 0; step < size; ++step) {
    poll_interrupt();
    size_t& found = exchanged[step] = step;
    while (found < size && row(found)[step] == 0) ++found;
    if (found == size) return false;
    const std::span pivot = row(step);
    if (found != step) std::ranges::swap_ranges(pivot, row(found));
    const uint64_t scale = Digit::inverse(std::exchange(pivot[step], 1));
    for (uint64_t& number : pivot) number = Digit::multiply_add(number, scale);
    for (size_t i = 0; i < size; ++i) {
      const std::span other = row(i);
      if (i == step || other[step] == 0) continue;
      const uint64_t factor = Digit::kPrime - std::exchange(other[step], 0);
      for (size_t j = 0; j < size; ++j) other[j] = Digit::multiply_add(factor, pivot[j], other[j]);
    }
  }
  for (size_t step = size; step-- > 0;) {
    for (size_t i = 0; i < size; ++i) std::swap(row(i)[step], row(i)[exchanged[step]]);
  }
  return true;
}

// The solution is checked against the system, so no bound on its length is needed, and a short one is quick.
Integer Lifting::solve(std::span<Integer> vector, bool transposed) const {
  IntegerVector residual(vector.begin(), vector.end()), expansion(size_), numerators(size_);
  Residues digits(size_);
  Integer modulus = 1;
  for (size_t length = 1, next_try = 2;; ++length) {
    poll_interrupt();
    next_digits(residual, transposed, digits);
    for (size_t i = 0; i < size_; ++i)
      mpz_addmul_ui(expansion[i].get_mpz_t(), modulus.get_mpz_t(), digits[i]);
    mpz_mul_ui(modulus.get_mpz_t(), modulus.get_mpz_t(), Digit::kPrime);
    if (length < next_try) continue;
    next_try += 1 + length / 4;
    const Integer denominator = reconstruct(expansion, modulus, numerators);
    if (denominator == 0 || !solves(numerators, denominator, vector, transposed)) continue;
    std::ranges::move(numerators, vector.begin());
    return denominator;
  }
}

// Solves modulo the prime, and leaves in `residual` the right-hand side for the digits after these.
void Lifting::next_digits(std::span<Integer> residual, bool transposed, Residues& digits) const {
  std::ranges::fill(digits, 0);
  const size_t row_step = transposed ? 1 : size_, column_step = transposed ? size_ : 1;
  for (size_t j = 0; j < size_; ++j) {
    const uint64_t weight = Digit::of(residual[j]);
    for (size_t i = 0; i < size_; ++i) {
      digits[i] = Digit::multiply_add(inverse_[i * row_step + j * column_step], weight, digits[i]);
    }
  }
  for (size_t i = 0; i < size_; ++i) {
    const mpz_ptr rest = residual[i].get_mpz_t();
    for (size_t j = 0; j < size_; ++j) mpz_submul_ui(rest, entry(i, j, transposed).get_mpz_t(), digits[j]);
    mpz_divexact_ui(rest, rest, Digit::kPrime);
  }
}

bool Lifting::solves(std::span<const Integer> numerators, const Integer& denominator,
                     std::span<const Integer> vector, bool transposed) const {
  for (size_t i = 0; i < size_; ++i) {
    poll_interrupt();
    Integer rest = vector[i] * denominator;
    for (size_t j = 0; j < size_; ++j) subtract_product(rest, entry(i, j, transposed), numerators[j]);
    if (rest != 0) return false;
  }
  return true;
}

}  // namespace polyregions
