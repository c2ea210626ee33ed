#include "sections/flat.hpp"

#include <algorithm>
#include <bit>

#include "arithmetic/elimination.hpp"
#include "arithmetic/interrupt.hpp"
#include "arithmetic/modular.hpp"
#include "kernels/aligned.hpp"

namespace polyregions {
namespace {

__extension__ using Wide = __int128;

uint64_t mixed(uint64_t hash, uint64_t word) {
  hash ^= word;
  return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

// Division that is known to leave no remainder, as a product modulo 2^64 (Jebelean 1993).
class ExactDivision {
 public:
  explicit ExactDivision(int64_t divisor)
      : shift_(std::countr_zero(uint64_t(divisor))), limit_(Wide{std::abs(divisor)} << Flat::kWordBits) {
    const uint64_t odd = divisor >> shift_;
    inverse_ = (3 * odd) ^ 2;  // right in five bits, which each of Newton's steps doubles
    for (int step = 0; step < 4; ++step) inverse_ *= 2 - odd * inverse_;
  }

  bool fits(Wide dividend) const { return -limit_ < dividend && dividend < limit_; }
  int64_t operator()(Wide dividend) const { return int64_t(uint64_t(dividend >> (shift_ & 63)) * inverse_); }

 private:
  int shift_;
  Wide limit_;
  uint64_t inverse_;
};

bool is_word(const Integer& entry) { return bit_length(entry) <= Flat::kWordBits; }

void move_to_words_if_small(Flat& flat) {
  const std::span entries(flat.numbers.data(), size_t(flat.rows) * flat.columns);
  flat.in_words = std::ranges::all_of(entries, is_word);
  if (!flat.in_words) return;
  flat.word_divisor = is_word(flat.number_divisor) ? flat.number_divisor.get_si() : 1;
  std::ranges::transform(entries, room(flat.words, entries.size()), &Integer::get_si);
}

// Rows are hashed modulo a prime so small that a table holds all its inverses.
constexpr uint32_t kSmallPrime = 32749;
using SmallField = Modulo<kSmallPrime>;

uint32_t small_inverse(uint32_t residue) {
  static const std::vector<uint16_t> inverses = [] {
    std::vector<uint16_t> table(kSmallPrime, 1);
    for (uint32_t i = 2; i < kSmallPrime; ++i)
      table[i] = uint16_t((kSmallPrime - kSmallPrime / i) * table[kSmallPrime % i] % kSmallPrime);
    return table;
  }();
  return inverses[residue];
}

// Scaling a coordinate changes no count, and undoes the scaling of the model's coordinates.
void make_columns_primitive(std::vector<IntegerVector>& forms, int columns) {
  for (int c = 0; c < columns; ++c) {
    Integer divisor;
    for (const IntegerVector& form : forms) divisor = gcd(divisor, form[c]);
    if (divisor <= 1) continue;
    for (IntegerVector& form : forms) form[c] /= divisor;
  }
}

}  // namespace

std::vector<IntegerVector> Flat::normals() const {
  std::vector<IntegerVector> result;
  for (size_t at = 0; at < size_t(rows) * columns; at += columns) {
    if (in_words) {
      result.emplace_back(words.begin() + at, words.begin() + at + dimension);
    } else {
      result.emplace_back(numbers.begin() + at, numbers.begin() + at + dimension);
    }
  }
  return result;
}

// The hash only says where to look. Rows are the same hyperplane if `equals_row` proves it.
bool Eliminator::is_new(uint64_t hash, int row, const auto& equals_row) {
  size_t at = hash >> shift_;
  for (; seen_[at].round == round_; at = (at + 1) & (seen_.size() - 1)) {
    if (equals_row(seen_[at].row)) return false;
  }
  seen_[at] = {round_, row};
  return true;
}

void Eliminator::start(std::vector<IntegerVector> forms, int dimension, Flat& space) {
  seen_.assign(std::bit_ceil(4 * forms.size() + 4), {});
  shift_ = 64 - std::countr_zero(seen_.size());
  ++round_;
  const bool is_central = std::ranges::all_of(forms, [&](const auto& form) {
    return first_nonzero(form.data(), dimension + 1) == dimension || form.back() == 0;
  });
  space.dimension = dimension;
  space.columns = dimension + !is_central;
  space.rows = 0;
  space.number_divisor = 1;
  space.residues.clear();
  make_columns_primitive(forms, space.columns);
  room(space.units, forms.size());
  room(space.numbers, forms.size() * space.columns);
  for (size_t unit = 0; unit < forms.size(); ++unit) {
    poll_interrupt();
    make_primitive(forms[unit]);
    std::move(forms[unit].begin(), forms[unit].begin() + space.columns,
              space.numbers.begin() + size_t(space.rows) * space.columns);
    keep_numbers_if_new(space, int(unit));
  }
  move_to_words_if_small(space);
}

void Eliminator::restrict(const Flat& parent, int row, int rows, Flat& child) {
  child.dimension = parent.dimension - 1;
  child.columns = parent.columns - 1;
  room(child.units, rows);
  child.residues.clear();
  if (parent.in_words && restrict_words(parent, row, rows, child)) return;
  if (child.columns == 2 && restrict_to_distinct_points(parent, row, rows, child)) return;
  restrict_numbers(parent, row, rows, child);
}

// Rows of two numbers are points on a line, and for any count it matters only which of them coincide. If no
// two do so modulo a prime, then 0, 1, 2, ... stand in for them, and no long number is computed. One inverse
// serves all their places (Montgomery 1987).
bool Eliminator::restrict_to_distinct_points(const Flat& parent, int row, int rows, Flat& child) {
  poll_interrupt_now_and_then();
  for (size_t at = parent.residues.size(); at < 3 * size_t(parent.rows); ++at) {
    if (parent.in_words) left_ = parent.words[at];
    parent.residues.push_back(uint32_t(WordField::of(parent.in_words ? left_ : parent.numbers[at])));
  }
  const uint32_t* onto = &parent.residues[3 * size_t(row)];
  const int pivot = first_nonzero(onto, parent.dimension);
  if (pivot == parent.dimension) return false;
  const int first = pivot == 0, second = 2 - (pivot == 2);
  uint64_t *slopes = room(chain_, 2 * size_t(rows)), *places = slopes + rows, product = 1;
  int count = 0;
  for (int i = 0; i < rows; ++i) {
    if (i == row) continue;
    const uint32_t* from = &parent.residues[3 * size_t(i)];
    const auto minor = [&](int c) { return WordField::cross(onto[pivot], from[c], onto[c], from[pivot]); };
    places[count] = WordField::multiply_add(minor(second), product);
    product = WordField::multiply_add(product, slopes[count] = minor(first));
    child.units[count++] = parent.units[i];
  }
  if (product == 0) return false;
  int64_t* words = room(child.words, 2 * size_t(count));
  uint64_t inverse = WordField::inverse(product);
  ++round_;
  for (int i = count; i-- > 0; inverse = WordField::multiply_add(inverse, slopes[i])) {
    places[i] = WordField::multiply_add(places[i], inverse);
    if (!is_new(mixed(0, places[i]), i, [&](int other) { return places[other] == places[i]; })) return false;
    words[2 * i] = 1;
    words[2 * i + 1] = i;
  }
  child.rows = count;
  child.in_words = true;
  child.word_divisor = 1;
  return true;
}

// False if an entry outgrows a word.
bool Eliminator::restrict_words(const Flat& parent, int row, int rows, Flat& child) {
  const int columns = child.columns, dimension = child.dimension;
  const int64_t* onto = &parent.words[size_t(row) * (columns + 1)];
  const int pivot = first_nonzero(onto, parent.dimension);
  const int64_t scale = onto[pivot];
  const ExactDivision divide(parent.word_divisor);
  int64_t* const words = room(child.words, size_t(rows) * columns);
  const int64_t* from = parent.words.data();
  int kept = 0;
  ++round_;
  for (int i = 0; i < rows; ++i, from += columns + 1) {
    int64_t* to = words + size_t(kept) * columns;
    for (int c = 0; c < columns; ++c) {
      const int source = c + (c >= pivot);
      const Wide minor = Wide{scale} * from[source] - Wide{from[pivot]} * onto[source];
      if (!divide.fits(minor)) return false;
      to[c] = divide(minor);
    }
    const int lead = first_nonzero(to, dimension);
    if (lead == dimension) continue;
    // Quotients of doubles are rounded correctly, so multiples of one row have the same ones. Adding 0 makes
    // the two zeros alike.
    uint64_t hash = lead;
    for (int c = lead + 1; c < columns; ++c) {
      hash = mixed(hash, std::bit_cast<uint64_t>(double(to[c]) / double(to[lead]) + 0.0));
    }
    const auto is_multiple = [&](int other) {
      const int64_t* earlier = words + size_t(other) * columns;
      for (int c = 0; c < columns; ++c) {
        if (Wide{to[c]} * earlier[lead] != Wide{earlier[c]} * to[lead]) return false;
      }
      return true;
    };
    if (is_new(hash, kept, is_multiple)) child.units[kept++] = parent.units[i];
  }
  child.rows = kept;
  child.in_words = true;
  child.word_divisor = scale;
  return true;
}

void Eliminator::restrict_numbers(const Flat& parent, int row, int rows, Flat& child) {
  const size_t columns = child.columns;
  const Integer* numbers = parent.numbers.data();
  if (parent.in_words) {
    const size_t count = std::max(rows, row + 1) * (columns + 1);
    std::copy_n(parent.words.data(), count, room(widened_, count));
    numbers = widened_.data();
    divisor_ = parent.word_divisor;
  }
  const Integer& divisor = parent.in_words ? divisor_ : parent.number_divisor;
  const Integer* onto = numbers + row * (columns + 1);
  const size_t pivot = first_nonzero(onto, parent.dimension);
  room(child.numbers, rows * columns);
  child.rows = 0;
  child.number_divisor = onto[pivot];
  ++round_;
  for (int i = 0; i < rows; ++i) {
    if (i % 16 == 0) poll_interrupt();
    const Integer* from = numbers + i * (columns + 1);
    Integer* to = child.numbers.data() + child.rows * columns;
    for (size_t c = 0; c < columns; ++c) {
      const size_t source = c + (c >= pivot);
      to[c] = from[source];
      eliminate(to[c], onto[pivot], from[pivot], onto[source], &divisor, left_);
    }
    keep_numbers_if_new(child, parent.units[i]);
  }
  move_to_words_if_small(child);
}

// Takes the row of numbers that follows the flat's last one. Rows that are multiples of each other are so
// modulo a prime too, provided that the prime divides neither.
void Eliminator::keep_numbers_if_new(Flat& flat, int unit) {
  const int columns = flat.columns;
  Integer* const row = flat.numbers.data() + size_t(flat.rows) * columns;
  const int lead = first_nonzero(row, flat.dimension);
  if (lead == flat.dimension) return;
  uint32_t* const residues = room(residues_, columns);
  int first;
  for (;;) {
    for (int c = 0; c < columns; ++c) residues[c] = uint32_t(SmallField::of(row[c]));
    if ((first = first_nonzero(residues, columns)) < columns) break;
    make_primitive({row, size_t(columns)});
    flat.number_divisor = 1;
  }
  const uint32_t inverse = small_inverse(residues[first]);
  uint64_t hash = 0;
  for (int c = first; c < columns; ++c) hash = mixed(hash, SmallField::multiply_add(residues[c], inverse));
  const auto is_multiple = [&](int other) {
    const Integer* earlier = flat.numbers.data() + size_t(other) * columns;
    for (int c = 0; c < columns; ++c) {
      if (c != lead && (left_ = row[c] * earlier[lead]) != (right_ = earlier[c] * row[lead])) return false;
    }
    return true;
  };
  if (is_new(hash, flat.rows, is_multiple)) flat.units[flat.rows++] = unit;
}

}  // namespace polyregions
