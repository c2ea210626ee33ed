#include "arithmetic/elimination.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>

#include "arithmetic/integer_system.hpp"
#include "arithmetic/interrupt.hpp"
#include "arithmetic/modular.hpp"

namespace polyregions {
namespace {

// Vectors that are independent modulo a prime are independent.
std::vector<int> independent_modulo_prime(std::span<const IntegerVector> vectors) {
  const size_t size = vectors.front().size();
  std::vector<std::vector<uint64_t>> echelon;
  std::vector<size_t> pivots;
  std::vector<int> chosen;
  for (size_t i = 0; i < vectors.size() && chosen.size() < size; ++i) {
    poll_interrupt();
    std::vector<uint64_t> reduced(size);
    for (size_t c = 0; c < size; ++c) reduced[c] = WordField::of(vectors[i][c]);
    for (size_t k = 0; k < echelon.size(); ++k) {
      const uint64_t keep = echelon[k][pivots[k]], take = reduced[pivots[k]];
      if (take == 0) continue;
      for (size_t c = 0; c < size; ++c) reduced[c] = WordField::cross(keep, reduced[c], take, echelon[k][c]);
    }
    const auto pivot = std::ranges::find_if(reduced, [](uint64_t entry) { return entry != 0; });
    if (pivot == reduced.end()) continue;
    pivots.push_back(pivot - reduced.begin());
    echelon.push_back(std::move(reduced));
    chosen.push_back(int(i));
  }
  return chosen;
}

std::vector<int> first_indices(size_t count) {
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// Returns the rows that were chosen, each independent of those before it, and leaves their pivots in
// `columns`.
std::vector<int> factor(IntegerSystem& system, std::span<const IntegerVector> matrix,
                        std::vector<int>& columns) {
  std::vector<int> rows = first_indices(matrix.size());
  columns = first_indices(matrix.empty() ? 0 : matrix.front().size());
  system.factor(std::vector<IntegerSystem::Row>(matrix.begin(), matrix.end()), rows, columns);
  return rows;
}

// Nothing if that takes an elimination of more than `most_steps`.
std::optional<std::vector<int>> basis_among(std::span<const IntegerVector> vectors, size_t most_steps) {
  if (vectors.empty()) return std::vector<int>();
  const size_t size = vectors.front().size();
  std::vector<int> chosen = independent_modulo_prime(vectors), columns;
  if (chosen.size() == std::min(size, vectors.size())) return chosen;
  if (size * size * vectors.size() > most_steps) return std::nullopt;
  IntegerSystem system;
  return factor(system, vectors, columns);
}

void clear_entry(IntegerVector& row, int pivot, const IntegerVector& by) {
  if (row.at(pivot) == 0) return;
  poll_interrupt();
  const Integer factor = row[pivot];
  for (size_t c = 0; c < row.size(); ++c) {
    row[c] *= by[pivot];
    subtract_product(row[c], factor, by.at(c));
  }
  make_primitive(row);
}

}  // namespace

int rank_of(std::span<const IntegerVector> vectors) { return int(basis_among(vectors, SIZE_MAX)->size()); }

std::vector<int> spanning_subset(std::span<const IntegerVector> vectors) {
  constexpr size_t kLargestElimination = 50'000'000;
  return basis_among(vectors, kLargestElimination).value_or(first_indices(vectors.size()));
}

std::optional<int> first_suspect(std::span<const IntegerVector> vectors) {
  if (vectors.empty()) return std::nullopt;
  const std::vector<int> chosen = independent_modulo_prime(vectors);
  int first = 0;
  while (first < int(chosen.size()) && chosen[first] == first) ++first;
  return first < int(vectors.size()) ? std::optional(first) : std::nullopt;
}

std::optional<std::vector<RationalVector>> solve(std::span<const IntegerVector> matrix,
                                                 std::vector<IntegerVector> right_sides) {
  const size_t size = matrix.size();
  const auto fits = [&](const IntegerVector& row) { return row.size() == size; };
  if (!std::ranges::all_of(matrix, fits) || !std::ranges::all_of(right_sides, fits))
    throw std::invalid_argument("the lengths disagree");
  IntegerSystem system;
  std::vector<int> columns;
  // With all the rows independent, they keep their order.
  if (factor(system, matrix, columns).size() < size) return std::nullopt;
  std::vector<RationalVector> solutions;
  for (IntegerVector& vector : right_sides) {
    poll_interrupt();
    const Integer denominator = system.solve(vector);
    RationalVector& solution = solutions.emplace_back(size);
    for (size_t i = 0; i < size; ++i) solution[columns[i]] = Rational(vector[i]) / denominator;
  }
  return solutions;
}

Echelon reduced_echelon(std::vector<IntegerVector> rows, int columns) {
  Echelon basis;
  for (IntegerVector& row : rows) {
    poll_interrupt();
    make_primitive(row);
    reduce(row, basis);
    int pivot = columns - 1;
    while (pivot >= 0 && row.at(pivot) == 0) --pivot;
    if (pivot < 0) continue;
    if (row[pivot] < 0) negate(row);
    for (auto& [at, other] : basis) clear_entry(other, pivot, row);
    basis[pivot] = std::move(row);
  }
  return basis;
}

void reduce(IntegerVector& row, const Echelon& basis) {
  for (const auto& [pivot, other] : basis) clear_entry(row, pivot, other);
}

}  // namespace polyregions
