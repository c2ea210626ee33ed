// A linear program in doubles, as a dictionary: how each basic variable changes with the non-basic ones.
// Nothing here is exact. Whoever relies on an answer must prove it from the original rows.
#pragma once

#include <cstddef>
#include <span>

#include "bounds/refutation.hpp"

namespace polyregions {

// Numbers in [1, 2) with no simple relation among them, for breaking ties.
inline double jitter(unsigned index) {
  const unsigned mixed = (index + 1) * 0x9e3779b1u;
  return 1 + (mixed ^ mixed >> 15) * 0x85ebca6bu * 0x1p-32;
}

struct Variable {
  double value, lower, upper;
  int id;  // a coordinate, or the dimension plus the number of a row
};

// There are always as many non-basic variables (columns) as coordinates. One may rest anywhere within its
// bounds, so any point can be a start. Assigning to a tableau reuses its memory.
class Tableau {
 public:
  // Leaves no rows, and each coordinate within its bounds, as near as can be to `point` or else to zero.
  void reset(int dimension, const double* lower, const double* upper, const double* point = nullptr);
  // Adds the variable form . x + constant, which is to be at least `lower`.
  void add_row(const double* form, double constant, double lower);
  // Adds a row that is to be at least about `margin`. Uneven margins keep vertices from being degenerate.
  void add_row(const FloatRow& row, double margin) {
    add_row(row.slopes.data(), row.constant, margin * jitter(rows()));
  }
  // Takes the cost of each of the first few variables, by id. The others cost nothing.
  void set_costs(std::span<const double> costs);

  int columns() const { return int(ids_.size()); }
  int width() const { return width_; }  // of every array of columns, with its padding of zeros
  int rows() const { return int(basics_.size()); }
  size_t bytes() const { return entries_.capacity() * sizeof(double); }

  const Variable& basic(int row) const { return basics_[row]; }
  Variable nonbasic(int column) const {
    return {values()[column], lowers()[column], uppers()[column], ids_[column]};
  }
  void set_basic(int row, const Variable& variable) { basics_[row] = variable; }
  void set_nonbasic(int column, const Variable& variable);
  const double* values() const { return array(kValues); }
  const double* lowers() const { return array(kLowers); }
  const double* uppers() const { return array(kUppers); }
  double* costs() { return array(kCosts); }
  const double* costs() const { return array(kCosts); }
  const double* row(int row) const { return array(kRows + row); }
  void write_point(double* point) const;
  // Guesses a refutation from a row whose variable cannot reach its bounds. False if no row has a weight in
  // it.
  bool read_refutation(int culprit, Refutation& refutation) const;

  // Gives a non-basic variable a new value, which the basic ones follow.
  void move(int column, double value);
  // The same for every column at once. `targets` is overwritten.
  void move_all(double* targets);
  // Moves the column's variable until the row's has reached `value`, and exchanges the two.
  void pivot(int row, int column, double value);

 private:
  enum Array { kValues, kLowers, kUppers, kCosts, kRows };

  double* array(int index) { return entries_.data() + size_t(index) * width_; }
  const double* array(int index) const { return entries_.data() + size_t(index) * width_; }
  double express(const double* form, int variables, double* slopes) const;

  int width_ = 0;
  Doubles entries_;
  std::vector<int> ids_;
  std::vector<Variable> basics_;
};

}  // namespace polyregions
