// Exact linear algebra on integer rows. Square systems are solved by IntegerSystem.
#pragma once

#include <map>
#include <optional>

#include "arithmetic/rational.hpp"

namespace polyregions {

// The step of fraction-free elimination (Bareiss 1968): entry = (entry pivot - left above) / previous pivot.
// Each entry stays a minor of the matrix, so the division is exact. At the first pivot, `previous` is null.
inline void eliminate(Integer& entry, const Integer& pivot, const Integer& left, const Integer& above,
                      const Integer* previous, Integer& scratch) {
  scratch = entry * pivot;
  subtract_product(scratch, left, above);
  if (!previous) return entry.swap(scratch);
  mpz_divexact(entry.get_mpz_t(), scratch.get_mpz_t(), previous->get_mpz_t());
}

// The dimension of the span of some vectors.
int rank_of(std::span<const IntegerVector> vectors);

// Indices of vectors that span them all, in increasing order. They are independent too, unless proving
// that would take a large elimination.
std::vector<int> spanning_subset(std::span<const IntegerVector> vectors);

// The first vector that depends on earlier ones modulo a prime. This is quick, since it needs no long
// integers. If there is none, the vectors are independent.
std::optional<int> first_suspect(std::span<const IntegerVector> vectors);

// For each right-hand side b, the x with matrix x = b. Nothing if the square matrix is singular.
std::optional<std::vector<RationalVector>> solve(std::span<const IntegerVector> matrix,
                                                 std::vector<IntegerVector> right_sides);

// The canonical basis of a span, keyed by pivot column. A row's pivot is its last entry that is not zero,
// among the columns that may hold one. Each row is primitive and positive at its pivot, where all other rows
// are zero.
using Echelon = std::map<int, IntegerVector>;

// With pivots among the first `columns` columns. Rows are kept primitive and are not minors, which would grow
// with each row even of a sparse system.
Echelon reduced_echelon(std::vector<IntegerVector> rows, int columns);

// Makes a row zero at every pivot, by adding rows of the basis to a positive multiple of it.
void reduce(IntegerVector& row, const Echelon& basis);

}  // namespace polyregions
