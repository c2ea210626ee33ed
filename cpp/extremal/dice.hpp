// Random numbers that are the same with every standard library, whose distributions differ.
#pragma once

#include <cmath>
#include <random>

namespace polyregions {

class Dice {
 public:
  explicit Dice(uint64_t seed) : bits_(seed) {}

  int below(int limit) { return int((bits_() >> 32) * limit >> 32); }
  double uniform() { return double((bits_() >> 11) + 1) * 0x1p-53; }  // in (0, 1]
  bool chance(double probability) { return uniform() <= probability; }
  // Roughly normal, with variance 1.
  double bell() {
    const uint64_t bits = bits_(), mask = (1 << 21) - 1;
    return double((bits & mask) + (bits >> 21 & mask) + (bits >> 42 & mask)) * 0x1p-20 - 3;
  }
  // With a uniform logarithm.
  double scale(double least, double most) { return least * std::pow(most / least, uniform()); }

 private:
  std::mt19937_64 bits_;
};

}  // namespace polyregions
