// Proves that hyperplanes with long numbers are in general position, by elimination modulo a prime.
#pragma once

#include "sections/flat.hpp"

namespace polyregions {

// A minor that is not zero modulo a prime is not zero. With random weights, almost every minor passes that
// test, and the count then follows from a formula with no long arithmetic.
class GeneralPosition {
 public:
  // Beyond this, comparing all pairs of rows costs more than the Eliminator's hashing.
  static constexpr int kMostRows = 128;

  // Of a flat in numbers: whether any `dimension` normals are independent and,
  // unless the flat is central, no more hyperplanes than that meet. A result of false proves nothing.
  bool holds(const Flat& flat);

 private:
  bool holds(uint64_t* entries, int rows, int columns, int dimension);

  std::vector<uint64_t> residues_;  // the rows of each flat of a chain, in turn
};

}  // namespace polyregions
