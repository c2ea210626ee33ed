#include "network/numbers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "arithmetic/interrupt.hpp"
#include "arithmetic/memory.hpp"

namespace polyregions {
namespace {

constexpr size_t kEntriesBetweenPolls = 4096;

// The magnitude of a double that is not zero, as odd * 2^exponent.
struct Dyadic {
  explicit Dyadic(double value) {
    const uint64_t bits = std::bit_cast<uint64_t>(value), one = uint64_t{1} << 52;
    const int biased = int(bits >> 52 & 0x7ff);
    odd = (bits & (one - 1)) | (biased ? one : 0);
    exponent = std::max(biased, 1) - 1075 + std::countr_zero(odd);
    odd >>= std::countr_zero(odd);
  }

  uint64_t odd;
  int exponent;
};

}  // namespace

double limb_of(const Integer& numerator, const Integer& denominator, int index) {
  if (numerator == 0) return 0;
  const long wanted = 53L * (index + 1), shift = wanted + 1 + bit_length(denominator) - bit_length(numerator);
  Integer digits = abs(numerator);
  digits = shift >= 0 ? Integer((digits << shift) / denominator) : Integer(digits / (denominator << -shift));
  const long excess = bit_length(digits) - wanted, exponent = excess - shift;
  if (exponent < -1074) return std::numeric_limits<double>::quiet_NaN();
  digits >>= excess;
  mpz_tdiv_r_2exp(digits.get_mpz_t(), digits.get_mpz_t(), 53);
  return sgn(numerator) * std::ldexp(digits.get_d(), int(std::min(exponent, 4000L)));
}

void Numbers::set(size_t at, const Number& number) {
  if (number.is_double()) return set(at, number.rounded());
  if (all_doubles()) exact_.assign(rounded_.begin(), rounded_.end());
  exact_[at] = number;
  rounded_[at] =
      std::isnormal(number.rounded()) ? number.rounded() : std::numeric_limits<double>::quiet_NaN();
  note_magnitude(rounded_[at]);
}

// rounded_ holds limb 0, since to_double truncates too.
Limbs Numbers::limbs(int count) const {
  Limbs result{{rounded()}, all_doubles() ? 1 : count};
  Conversions& known = *conversions_;
  if (result.count > known.limb_count.load(std::memory_order_acquire)) {
    const std::lock_guard lock(known.mutex);
    for (int index = known.limb_count; index < count; known.limb_count = ++index) {
      Doubles& limb = known.limbs[index];
      limb.assign(size(), 0);
      for (size_t at = 0; at < size(); ++at) {
        if (at % kEntriesBetweenPolls == 0) poll_interrupt();
        if (const Rational* value = exact_[at].rational()) {
          const bool repeats = at > 0 && value == exact_[at - 1].rational();
          limb[at] = repeats ? limb[at - 1] : limb_of(value->get_num(), value->get_den(), index);
        }
      }
    }
  }
  for (int index = 1; index < result.count; ++index) result.entries[index] = known.limbs[index].data();
  return result;
}

const Numbers::Integers& Numbers::integers() const {
  Conversions& known = *conversions_;
  if (!known.has_integers.load(std::memory_order_acquire)) [[unlikely]] {
    const std::lock_guard lock(known.mutex);
    if (!known.has_integers) known.integers = convert_to_integers();
    known.has_integers = true;
  }
  return known.integers;
}

Numbers::Integers Numbers::convert_to_integers() const {
  Integers result;
  for (size_t at = 0; at < size(); ++at) {
    if (at % kEntriesBetweenPolls == 0) poll_interrupt();
    const Rational* value = all_doubles() ? nullptr : exact_[at].rational();
    if (!value) {
      if (!is_zero(at)) result.shift = std::max(result.shift, -Dyadic(rounded_[at]).exponent);
    } else {
      include_factor(result.denominator, value->get_den());
    }
  }
  result.denominator = lcm(result.denominator, Integer(1) << result.shift);
  require_memory(double(exact_.size()) * double(bit_length(result.denominator) / 8 + 48),
                 "the exact weights");
  for (const Number& number : exact_) {
    if (result.products.size() % 64 == 0) poll_interrupt();
    const Rational value = number.exact();
    result.products.emplace_back(result.denominator / value.get_den() * value.get_num());
  }
  return result;
}

mpz_srcptr Numbers::integer(size_t at, Scratch& scratch) const {
  static_assert(GMP_NUMB_BITS == 64);
  const Integers& all = integers();
  if (!all_doubles()) return all.products[at].get_mpz_t();
  scratch.digits[0] = 0;
  if (is_zero(at)) return mpz_roinit_n(scratch.view, scratch.digits, 0);
  const Dyadic value(rounded_[at]);
  const int words = (value.exponent + all.shift) / 64, bits = (value.exponent + all.shift) % 64;
  std::fill_n(scratch.digits, words, 0);
  scratch.digits[words] = value.odd << bits;
  scratch.digits[words + 1] = bits ? value.odd >> (64 - bits) : 0;
  return mpz_roinit_n(scratch.view, scratch.digits, rounded_[at] < 0 ? -(words + 2) : words + 2);
}

}  // namespace polyregions
