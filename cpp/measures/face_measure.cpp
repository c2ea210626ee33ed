#include "measures/face_measure.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "arithmetic/elimination.hpp"

namespace polyregions {
namespace {

constexpr int kGridBits = 180;  // to which exact vertices are truncated
constexpr int kOffsetBits = Fixed::kBits - 2;
constexpr double kProvedShare = 0x1p-58;

// The error, in units, of a determinant of k rows whose entries are at most 1/4 and err by `entry_error`.
// A true minor of j rows is at most j times the largest true entry times one of j - 1 rows, and sums j
// products.
double determinant_error(int k, double entry_error) {
  const double true_entry = 0.25 + std::ldexp(entry_error, -Fixed::kBits);
  double minor = 1, error = 0;
  for (int j = 1; j <= k; ++j) {
    error = j * (error / 4 + entry_error * minor + Fixed::kProductError);
    minor *= j * true_entry;
  }
  return inflated(error);
}

}  // namespace

FaceMeasure::FaceMeasure(const Model& model, const SymmetricMatrix& metric)
    : dimension_(metric.size()),
      metric_determinant_(metric.determinant()),
      metric_(metric),
      inverse_metric_(metric.inverse()),
      fixed_(model),
      extents_(dimension_) {}

void FaceMeasure::start(VertexCells& cells) {
  cell_ = &cells.polytope();
  geometry_ = &cells.geometry();
  fixed_.start(cells);
}

// The positions count steps of 2^exponent, and err by `error` of them. An offset has the errors of two
// positions, and may be truncated by under a unit.
void FaceMeasure::frame_axis(int axis, const auto& positions, long exponent, double error) {
  auto [least, most] = std::ranges::minmax(positions);
  const long shift = kOffsetBits - bit_length(most -= least);
  extents_[axis] = {exponent - shift + Fixed::kBits, std::ldexp(2 * error, int(shift)) + 1};
  Fixed* offset = room(offsets_, dimension_ * positions.size()) + axis * positions.size();
  for (const auto& position : positions) {
    most = position - positions[0];
    *offset++ = Fixed::of_units(shift < 0 ? most >>= -shift : most <<= shift);
  }
}

bool FaceMeasure::frame_fixed(std::span<const int> face) {
  double error = 0;
  for (const int vertex : face) {
    if (!fixed_.place(vertex)) return false;
    error = std::max(error, fixed_.error(vertex));
  }
  fixed_positions_.resize(face.size());
  for (int c = 0; c < dimension_; ++c) {
    for (size_t v = 0; v < face.size(); ++v) fixed_positions_[v] = fixed_.coordinate(face[v], c).units;
    frame_axis(c, fixed_positions_, fixed_.exponent(c) - Fixed::kBits, error);
  }
  return true;
}

void FaceMeasure::frame_exact(std::span<const int> face) {
  const std::span positions(room(exact_positions_, face.size()), face.size());
  for (int c = 0; c < dimension_; ++c) {
    for (size_t v = 0; v < face.size(); ++v) {
      const IntegerVector& exact = geometry_->exact_vertex(*cell_, face[v]);
      positions[v] = exact[c] << kGridBits;
      positions[v] /= exact.back();
    }
    frame_axis(c, positions, -kGridBits, 1);
  }
}

// The constraints that hold the face are solved for the axes along which they change the most across it, and
// the face is projected on the others. With the metric G and normals N, which are diagonal on their own axes,
// that divides its squared volume by det(G) det(N G^-1 N^T) over the squares of the diagonal.
FaceMeasure::Projection FaceMeasure::project(std::span<const int> face) {
  std::vector<IntegerVector> normals;
  std::vector<long> change(dimension_, LONG_MIN);
  for_each_member(cell_->slots_at(face[0]), cell_->words(), [&](int slot) {
    if (!std::ranges::all_of(face, [&](int v) { return contains(cell_->slots_at(v), slot); })) return;
    const auto form = geometry_->exact_form(geometry_->test_of(cell_->slots[slot].constraint));
    IntegerVector& normal = normals.emplace_back(form.begin(), form.end() - 1);
    make_primitive(normal);
    long size = 0;
    for (const Integer& entry : normal) size = std::max(size, bit_length(entry));
    for (int c = 0; c < dimension_; ++c) {
      if (normal[c] != 0)
        change[c] = std::max(change[c], bit_length(normal[c]) - size + extents_[c].exponent);
    }
  });
  std::vector<int> order(dimension_);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int c) { return change[c]; });
  for (IntegerVector& normal : normals) {
    IntegerVector ordered(dimension_);
    for (int j = 0; j < dimension_; ++j) ordered[j].swap(normal[order[j]]);
    normal = std::move(ordered);
  }
  Echelon echelon = reduced_echelon(std::move(normals), dimension_);
  Projection projection{{}, metric_determinant_.get_num(), metric_determinant_.get_den()};
  for (int j = 0; j < dimension_; ++j) {
    if (!echelon.contains(j)) projection.axes.push_back(order[j]);
  }
  normals.clear();
  for (auto& [pivot, row] : echelon) {
    projection.denominator *= row[pivot] * row[pivot] * inverse_metric_.denominator;
    IntegerVector& normal = normals.emplace_back(dimension_);
    for (int j = 0; j < dimension_; ++j) normal[order[j]].swap(row[j]);
  }
  projection.numerator *= SymmetricMatrix::gram(normals, &inverse_metric_).determinant_of_rows();
  return projection;
}

// The simplices fill part of a cube of side 1/4, so their determinants sum to at most k! / 4^k. A Fixed holds
// that, and every minor, up to 10 dimensions.
std::optional<FaceMeasure::Estimate> FaceMeasure::estimate(std::vector<int>& face, int k, Source source) {
  if (k > 10) throw std::invalid_argument("a face has too many dimensions to be measured");
  fixed_.sort(face);
  if (source == Source::exact) {
    frame_exact(face);
  } else if (!frame_fixed(face)) {
    return std::nullopt;
  }
  const Projection projection = project(face);
  POLYREGIONS_INVARIANT(int(projection.axes.size()) == k);

  Fixed* edges = room(edges_, face.size() * k);
  long exponent = -Fixed::kBits;
  double entry_error = 0;
  for (int j = 0; j < k; ++j) {
    const int c = projection.axes[j];
    exponent += extents_[c].exponent;
    entry_error = std::max(entry_error, extents_[c].error);
    for (size_t v = 0; v < face.size(); ++v) edges[v * k + j] = offsets_[c * face.size() + v];
  }
  if (entry_error > std::ldexp(kProvedShare, kOffsetBits)) return std::nullopt;
  if (!determinant_ || determinant_->size() != k) determinant_.emplace(k);
  Fixed sum = 0;
  double simplices = 0;
  triangulate_.start(*cell_, face, k);
  triangulate_.run([&](int row, int corner) { determinant_->set_row(row, edges + size_t(corner) * k); },
                   [&](bool) {
                     sum.units += determinant_->value().magnitude();
                     ++simplices;
                   });
  const Rational volume =
      truncated_root(projection.numerator, projection.denominator) * sum.to_units() / factorial(Integer(k));
  return Estimate{exponent < 0 ? Rational(volume >> -exponent) : Rational(volume << exponent),
                  simplices * determinant_error(k, entry_error) / double(sum.units)};
}

Rational FaceMeasure::length(int from, int to) {
  const IntegerVector &a = geometry_->exact_vertex(*cell_, from), &b = geometry_->exact_vertex(*cell_, to);
  const Integer stretch = a.back() * b.back();
  IntegerVector step(dimension_);  // times `stretch`
  for (int c = 0; c < dimension_; ++c) step[c] = a[c] * b.back() - b[c] * a.back();
  return truncated_root(SymmetricMatrix::gram({&step, 1}, &metric_).rows[0][0],
                        stretch * stretch * metric_.denominator);
}

Rational FaceMeasure::volume(std::vector<int> face, int dimension) {
  if (dimension < 2) return dimension == 0 ? Rational(1) : length(face[0], face[1]);
  for (const Source source : {Source::fixed, Source::exact}) {
    std::optional<Estimate> found = estimate(face, dimension, source);
    if (found && found->error <= kProvedShare) return std::move(found->volume);
  }
  const auto [axes, numerator, denominator] = project(face);
  triangulate_.start(*cell_, face, dimension);
  return truncated_root(numerator, denominator) *
         sum_determinants(triangulate_, *geometry_, *cell_, face, axes) / factorial(Integer(dimension));
}

}  // namespace polyregions
