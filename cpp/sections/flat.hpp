// Hyperplanes restricted to a flat of the whole space, by exact elimination.
#pragma once

#include <cstdint>

#include "arithmetic/rational.hpp"

namespace polyregions {

// The distinct hyperplanes that cross a flat, as rows of integers in coordinates of the flat. The rows are in
// machine words if they all fit, and otherwise in GMP. Arrays may be longer than their counts.
struct Flat {
  static constexpr int kWordBits = 53;  // so that a word is also a double

  int dimension = 0;
  int columns = 0;  // one more than the dimension, for the constant, unless all constants are zero
  int rows = 0;
  std::vector<int> units;  // for each row, the lowest unit whose hyperplane it is; increasing
  bool in_words = true;
  std::vector<int64_t> words;
  IntegerVector numbers;
  // The last pivot, which divides every minor of two rows (Bareiss 1968), or else 1.
  int64_t word_divisor = 1;
  Integer number_divisor;
  mutable std::vector<uint32_t> residues;  // of the rows, once Eliminator has needed them

  bool is_central() const { return columns == dimension; }
  // The rows without their constants.
  std::vector<IntegerVector> normals() const;
};

// Or `count`, if there is none.
template <class Number>
int first_nonzero(const Number* row, int count) {
  int column = 0;
  while (column < count && row[column] == 0) ++column;
  return column;
}

class Eliminator {
 public:
  // The whole space, with a hyperplane for each form that is not constant.
  void start(std::vector<IntegerVector> forms, int dimension, Flat& space);
  // The hyperplane of a row, with what the first `rows` rows make on it.
  void restrict(const Flat& parent, int row, int rows, Flat& child);
  // Of a flat in numbers: whether any `dimension` normals are independent and, unless the flat is central, no
  // more hyperplanes than that meet. A result of false proves nothing.
  bool is_generic(const Flat& flat);

 private:
  struct Seen {
    uint64_t round = 0;
    int row = 0;
  };

  bool restrict_words(const Flat& parent, int row, int rows, Flat& child);
  bool restrict_to_distinct_points(const Flat& parent, int row, int rows, Flat& child);
  void restrict_numbers(const Flat& parent, int row, int rows, Flat& child);
  void keep_numbers_if_new(Flat& flat, int unit);
  bool is_new(uint64_t hash, int row, const auto& equals_row);

  std::vector<Seen> seen_;  // a hash table of the rows of one flat; entries of earlier rounds are free
  uint64_t round_ = 0;
  int shift_ = 0;
  IntegerVector widened_;
  std::vector<uint32_t> residues_;
  std::vector<uint64_t> chain_;  // the residues of each flat of a chain, in turn
  Integer divisor_, left_, right_;
};

}  // namespace polyregions
