// Proves that hyperplanes with long numbers are in general position, by elimination modulo a prime.
// A minor that is not zero modulo a prime is not zero. With random weights, almost every minor passes that
// test, and the count then follows from a formula with no long arithmetic.
#include "arithmetic/modular.hpp"
#include "kernels/aligned.hpp"
#include "sections/flat.hpp"

namespace polyregions {

static bool is_generic_modulo_prime(uint64_t* entries, int rows, int columns, int dimension) {
  uint64_t* const next = entries + rows * columns;
  for (int row = rows - 1; row >= 0; --row) {
    const uint64_t* onto = entries + row * columns;
    const int pivot = first_nonzero(onto, dimension);
    if (pivot == dimension) return false;
    if (columns == 2) {
      bool repeats = false;
      for (const uint64_t* from = entries; from < onto; from += 2)
        repeats |= WordField::cross(onto[0], from[1], onto[1], from[0]) == 0;
      if (repeats) return false;
      continue;
    }
    uint64_t* to = next;
    for (const uint64_t* from = entries; from < onto; from += columns) {
      for (int c = 0; c < columns; ++c) {
        if (c != pivot) *to++ = WordField::cross(onto[pivot], from[c], onto[c], from[pivot]);
      }
    }
    if (!is_generic_modulo_prime(next, row, columns - 1, dimension - 1)) return false;
    if (row < dimension) break;  // this row and the earlier ones are independent
  }
  return true;
}

bool Eliminator::is_generic(const Flat& flat) {
  // Beyond these, comparing all pairs of rows costs more than hashing them.
  constexpr int kMostRows = 128, kMostRowsInPlane = 24;
  if (flat.rows > (flat.columns == 3 ? kMostRowsInPlane : kMostRows)) return false;
  const size_t count = size_t(flat.rows) * flat.columns;
  uint64_t* entries = room(chain_, count * flat.columns);
  for (size_t at = 0; at < count; ++at) entries[at] = WordField::of(flat.numbers[at]);
  return is_generic_modulo_prime(entries, flat.rows, flat.columns, flat.dimension);
}

}  // namespace polyregions
