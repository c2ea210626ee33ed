#pragma once

#include <cstdint>

#include "arithmetic/rational.hpp"

namespace polyregions {

// Arithmetic on residues, which run from 0 up to a prime below 2^62.
template <uint64_t kModulus>
struct Modulo {
  static_assert(sizeof(unsigned long) == sizeof(uint64_t), "GMP takes words as unsigned long");
  static constexpr uint64_t kPrime = kModulus;
  // Holds a sum of two products.
  using Wide = std::conditional_t<(kPrime < uint64_t{1} << 31), uint64_t, __uint128_t>;

  static uint64_t of(mpz_srcptr number) { return mpz_fdiv_ui(number, kPrime); }
  static uint64_t of(const Integer& number) { return of(number.get_mpz_t()); }

  // a b + c. Where 2^61 is 1 modulo the prime, adding the high bits to the low ones saves the division.
  static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c = 0) {
    const Wide whole = Wide{a} * b + c;
    if constexpr (kPrime != (uint64_t{1} << 61) - 1) return uint64_t(whole % kPrime);
    const uint64_t folded = (uint64_t(whole) & kPrime) + uint64_t(whole >> 61);
    return folded >= kPrime ? folded - kPrime : folded;
  }
  // a b - c d
  static uint64_t cross(uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
    return uint64_t((Wide{a} * b + Wide{kPrime - c} * d) % kPrime);
  }
  // Of a residue that is not zero, as its power p - 2 (Fermat).
  static uint64_t inverse(uint64_t a) {
    uint64_t result = 1;
    for (uint64_t rest = kPrime - 2; rest; rest /= 2, a = multiply_add(a, a)) {
      if (rest & 1) result = multiply_add(result, a);
    }
    return result;
  }
};

// A minor that is not zero modulo a prime is not zero. This prime keeps that test within machine words.
using WordField = Modulo<2147483629>;

}  // namespace polyregions
