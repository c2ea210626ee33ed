#include "measures/fixed_vertices.hpp"

#include <algorithm>
#include <cmath>

#include "arithmetic/roundoff.hpp"

namespace polyregions {
namespace {

// Along an open axis, the model's unit is about the distance to a typical kink.
constexpr int kOpenExponent = 4;

int exponent_of(const std::optional<Rational>& lower, const std::optional<Rational>& upper) {
  if (!lower || !upper) return kOpenExponent;
  const Integer farthest(std::max<Rational>(abs(*lower), abs(*upper)));
  return int(bit_length(farthest));
}

}  // namespace

FixedVertices::FixedVertices(const Model& model)
    : dimension_(model.dimension()), minors_(dimension_ + 1), scaled_(dimension_ + 1) {
  for (int c = 0; c < dimension_; ++c)
    exponents_.push_back(exponent_of(model.domain.lower[c], model.domain.upper[c]));
}

void FixedVertices::start(VertexCells& cells) {
  cell_ = &cells.polytope();
  geometry_ = &cells.geometry();
  order_.clear();
}

// Truncates towards zero, so each entry errs by under a unit and the 1-norm does not grow.
void FixedVertices::round_constraint(const Facet& facet, Fixed* row) {
  const auto form = geometry_->exact_form(geometry_->test_of(facet.constraint));
  norm_ = 0;
  for (int c = 0; c <= dimension_; ++c) {
    scaled_[c] = form[c] << (c < dimension_ ? exponents_[c] : 0);
    scaled_[c] < 0 ? norm_ -= scaled_[c] : norm_ += scaled_[c];
  }
  for (int c = 0; c <= dimension_; ++c) {
    scratch_ = scaled_[c] << Fixed::kBits;
    row[c] = Fixed::of_units(scratch_ /= norm_);
    if (!facet.positive) row[c] = 0 - row[c];
  }
}

void FixedVertices::rank_constraints() {
  const size_t size = dimension_ + 1, words = cell_->words();
  room(rows_, cell_->slot_count * size);
  cell_->for_each_used_slot([&](int slot) { order_.push_back(slot); });
  const auto row_of = [&](int slot) { return std::span(rows_).subspan(slot * size, size); };
  for (const int slot : order_) round_constraint(cell_->slots[slot], row_of(slot).data());
  std::ranges::sort(order_, [&](int a, int b) {
    const auto [x, y] = std::ranges::mismatch(row_of(a), row_of(b), {}, &Fixed::units, &Fixed::units);
    if (x != row_of(a).end()) return x->units < y->units;
    return geometry_->test_of(cell_->slots[a].constraint) < geometry_->test_of(cell_->slots[b].constraint);
  });
  ranks_.assign(cell_->vertex_count * words, 0);
  for (int rank = 0; rank < int(order_.size()); ++rank) {
    for (int v = 0; v < cell_->vertex_count; ++v)
      ranks_[v * words + (rank >> 6)] |= contains(cell_->slots_at(v), order_[rank]) * bit_of(rank);
  }
  expanded_.assign(dimension_, -1);
  errors_.assign(cell_->vertex_count, 0);
  room(coordinates_, size_t(cell_->vertex_count) * dimension_);
}

void FixedVertices::sort(std::vector<int>& vertices) {
  if (order_.empty()) rank_constraints();
  std::ranges::sort(vertices, [&, words = cell_->words()](int a, int b) {
    for (int w = 0; w < words; ++w) {
      const Word own = ranks_at(a)[w], differing = own ^ ranks_at(b)[w];
      if (differing) return (own & differing & -differing) != 0;
    }
    return false;
  });
}

bool FixedVertices::place(int vertex) {
  if (order_.empty()) rank_constraints();
  if (errors_[vertex] == 0) errors_[vertex] = solve(vertex);
  return errors_[vertex] < kInfinity;
}

// The minors of the rows that the vertex shares with the one before are kept.
void FixedVertices::expand_constraints(int vertex) {
  int index = 0;
  bool is_shared = true;
  for_each_member(ranks_at(vertex), cell_->words(), [&](int rank) {
    if (index == dimension_) return;
    is_shared &= expanded_[index] == rank;
    if (!is_shared) minors_.set_row(index, &rows_[size_t(order_[rank]) * (dimension_ + 1)]);
    expanded_[index++] = rank;
  });
}

// Rows have 1-norms of at most 1, so a true minor is at most 1. One of j rows sums j products, and errs by
// E(j) <= E(j - 1) + j (1 + kProductError) units.
// A coordinate is a ratio m / w of two minors, with |m| <= 3/2 |w|, and so errs by at most
// (5/2) E / (|w| - E). With |w| > 8 E and 1/2 <= |w| 2^shift < 1, that is under 6 E 2^shift. The reciprocal
// is truncated by under a unit, which the product multiplies by at most 3/2.
double FixedVertices::solve(int vertex) {
  expand_constraints(vertex);
  const int minor_error = dimension_ * (dimension_ + 1) / 2 * (1 + Fixed::kProductError);
  const Fixed weight = minors_.without(dimension_);
  const Int128 size = weight.magnitude();
  const int shift = Fixed::kBits - bit_length(size);
  if (size <= 8 * minor_error || shift < 0) return kInfinity;
  const Fixed reciprocal = Fixed::of_units(size << shift).reciprocal();
  for (int c = 0; c < dimension_; ++c) {
    const Fixed minor = minors_.without(c);
    if (minor.magnitude() > size + size / 2) return kInfinity;
    const bool is_negated = (weight.units < 0) != ((dimension_ - c) % 2 == 1);
    coordinates_[size_t(vertex) * dimension_ + c] =
        Fixed::of_units((is_negated ? -minor.units : minor.units) << shift) * reciprocal;
  }
  return std::ldexp(6 * minor_error, shift) + 2 + Fixed::kProductError;
}

}  // namespace polyregions
