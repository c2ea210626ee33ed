#pragma once

#include <bit>
#include <cstdint>

#include "arithmetic/rational.hpp"

namespace polyregions {

__extension__ using Int128 = __int128;

// A multiple of a unit, 2^-kBits, that is at most 3.5 in magnitude. Differences are exact.
struct Fixed {
  static constexpr int kBits = 125;
  static constexpr int kProductError = 18;  // in units

  Fixed(int whole = 0) : units(Int128(whole) << kBits) {}

  static Fixed of_units(Int128 count) {
    Fixed number;
    number.units = count;
    return number;
  }
  static Fixed of_units(const Integer& count) {
    static_assert(GMP_NUMB_BITS == 64);
    const Int128 size = Int128(mpz_getlimbn(count.get_mpz_t(), 1)) << 64 | mpz_getlimbn(count.get_mpz_t(), 0);
    return of_units(count < 0 ? -size : size);
  }
  Integer to_units() const { return (Integer(long(units >> 64)) << 64) + static_cast<unsigned long>(units); }
  Int128 magnitude() const { return units < 0 ? -units : units; }

  // Of a number from 1/2 up to 1. It is truncated by under a unit.
  Fixed reciprocal() const {
    const mp_limb_t one[4] = {0, 0, 0, mp_limb_t(1) << (2 * kBits - 192)};
    const mp_limb_t divisor[2] = {mp_limb_t(units), mp_limb_t(units >> 64)};
    mp_limb_t quotient[3], remainder[2];
    mpn_tdiv_qr(quotient, remainder, 0, one, 4, divisor, 2);
    return of_units(Int128(quotient[1]) << 64 | quotient[0]);
  }

  friend Fixed operator-(Fixed a, Fixed b) { return of_units(a.units - b.units); }

  // Both halves of each factor are signed. In multiples of 8 units, the product of the low halves is at most
  // 1/4 and is left out, and each of the two mixed products is truncated by less than 1.
  friend Fixed operator*(Fixed a, Fixed b) {
    const int64_t a0 = int64_t(a.units), b0 = int64_t(b.units);
    const int64_t a1 = int64_t(a.units >> 64) + (a0 < 0), b1 = int64_t(b.units >> 64) + (b0 < 0);
    const int64_t mixed = int64_t(Int128(a1) * b0 >> 64) + int64_t(Int128(a0) * b1 >> 64);
    return of_units((Int128(a1) * b1 + mixed) << (128 - kBits));
  }

  Int128 units;
};

// Of a number that is not negative.
inline int bit_length(Int128 value) {
  return int(value >> 64 ? 64 + std::bit_width(uint64_t(value >> 64)) : std::bit_width(uint64_t(value)));
}

}  // namespace polyregions
