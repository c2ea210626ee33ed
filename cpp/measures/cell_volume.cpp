#include "measures/cell_volume.hpp"

namespace polyregions {
namespace {

double largest_magnitude(const double* entries, size_t count) {
  double even = 0, odd = 0;
  for (size_t i = 0; i + 1 < count; i += 2) {
    even = std::max(even, std::abs(entries[i]));
    odd = std::max(odd, std::abs(entries[i + 1]));
  }
  return std::max({even, odd, std::abs(entries[count - 1])});
}

}  // namespace

CellVolume::CellVolume(const Model& model, CellVertices& vertices, double tolerance)
    : vertices_(vertices),
      dimension_(model.dimension()),
      tolerance_(tolerance),
      determinant_error_(dimension_),
      determinant_(dimension_) {
  for (int c = 0; c < dimension_; ++c) unit_volume_ *= Rational(model.coordinates.scale[c]) / (c + 1);
  rounded_unit_volume_ = to_double(unit_volume_);
}

// Hadamard's bound is far too large for a sliver. So the edges from the first vertex are sheared, by Gaussian
// elimination with complete pivoting, and then scaled to at most 1.
//
// A multiplier is exactly the double that it is. In column c, an edge errs by at most growth[c] times the
// errors of its ends plus drift[c], which collects the roundings: each is of a number below twice the pivot.
std::optional<CellVolume::Reshaping> CellVolume::reshape_edges() {
  const size_t d = dimension_, count = cell().vertex_count;
  double* edges = room(edges_, count * d + 1);
  double *growth = room(columns_, 3 * d + 1), *drift = growth + d, *stretch = drift + d;
  std::fill_n(growth, d, 1);
  std::fill_n(drift, 2 * d, 0);
  const double* positions = vertices_.position(0);
  double* sheared = room(sheared_, count * d + 1);  // column by column
  for (size_t v = 0; v < count; ++v) {
    for (size_t c = 0; c < d; ++c) sheared[c * count + v] = positions[v * d + c] - positions[c];
  }
  double factor = 1, per_error = 0, fixed = 0, box = 1, per_width = 0;
  for (size_t step = 0; step < d; ++step) {
    size_t column = 0;
    double pivot = 0;
    for (size_t c = 0; c < d; ++c) {
      if (stretch[c] != 0) continue;
      if (const double size = largest_magnitude(sheared + c * count, count); size > pivot)
        pivot = size, column = c;
    }
    if (!is_moderate(pivot)) return std::nullopt;
    const double* leading = sheared + column * count;
    const size_t row =
        std::find_if(leading, leading + count, [&](double x) { return std::abs(x) == pivot; }) - leading;
    drift[column] += kEpsilon * pivot;
    stretch[column] = 1 / pivot;
    for (size_t c = 0; c < d; ++c) {
      if (stretch[c] != 0) continue;
      double* own = sheared + c * count;
      const double multiplier = own[row] / leading[row];
      for (size_t v = 0; v < count; ++v) own[v] -= multiplier * leading[v];
      growth[c] += std::abs(multiplier) * growth[column];
      drift[c] += std::abs(multiplier) * drift[column] + 2 * kEpsilon * pivot;
    }
    if (!is_moderate(factor *= pivot)) return std::nullopt;
    per_error += growth[column] * stretch[column];
    fixed += drift[column] * stretch[column];
    const auto [least, most] = std::ranges::minmax(std::span(leading, count));
    const double width = (most - least) * stretch[column];
    box *= width;
    per_width += growth[column] * stretch[column] / width;
  }
  double square = 0;
  for (size_t v = 0; v < count; ++v) {
    double* edge = edges + v * d;
    for (size_t c = 0; c < d; ++c) edge[c] = sheared[c * count + v] * stretch[c];
    square = std::max(square, std::inner_product(edge, edge + d, edge, 0.0));
  }
  return Reshaping{factor, per_error, fixed, std::sqrt(square), 2 * factor * box * per_width};
}

// A bound on the distance from each computed vertex to the hyperplane of each of its facets.
double CellVolume::distance_off_facets() const {
  double slope = 1, farthest = 0;
  const Word used = cell().used_slots(0);
  for_each_member(&used, 1, [&](int slot) {
    const double* record = vertices_.geometry().constraint_record(cell().slots[slot].constraint);
    const double* normal = record + kCoefficients;
    const double length = std::sqrt(std::inner_product(normal, normal + dimension_, normal, 0.0));
    slope = std::min(slope, length / kSlack - record[kError]);
  });
  if (!(slope > kFloor)) return kInfinity;
  for (int v = 0; v < cell().vertex_count; ++v) {
    const double* record = vertices_.geometry().record(cell().vertices[v]);
    farthest =
        std::max(farthest, (record[kResidual] / slope + 2 * kEpsilon) / record[kCoordinates + dimension_]);
  }
  return farthest * kSlack;
}

// A second bound on the error of a volume. A vertex is known far better across its facets than along them,
// and only an error across them changes the volume much. The signed determinants sum to the volume that the
// triangulation's boundary encloses, so we bound the volume that this boundary sweeps.
//
// Move each vertex from its true place to its computed one, by at most e in all and r across a facet. A
// corner of a boundary simplex then sweeps det(velocity, edges). Expand that along the facet's normal: with
// edges at most L long, it is at most
//   r (d - 1)! area + 4 (d - 1) r e L^(d - 2).
// A simplex has d + 1 sides of d corners. The areas sum to no more than the surface of the reshaped box.
double CellVolume::swept_volume(const Reshaping& reshaping, double error, double simplices) const {
  const int d = dimension_;
  double square = 0, arrangements = 1;
  for (int v = 0; v < cell().vertex_count; ++v) {
    double own = 0;
    for (int c = 0; c < d; ++c) own += power(vertices_.position(v)[c] - vertices_.position(0)[c], 2);
    square = std::max(square, own);
  }
  for (int c = 2; c <= d; ++c) arrangements *= c;
  const double widening = 1 + 2 * (reshaping.fixed + 2 * error * reshaping.per_error);  // no width is below 1
  const double surface = reshaping.surface * power(widening, d - 1);
  const double length = 2 * (std::sqrt(square) + error + kFloor);
  const double slips = simplices * (d + 1) * d * 4 * (d - 1) * error * power(length, d - 2);
  return std::min(error, distance_off_facets()) * (arrangements * surface + slips) * kSlack + kFloor * kFloor;
}

// The factor and the stretches take two roundings for each dimension.
CellVolume::Estimate CellVolume::estimate_volume(bool is_oriented) {
  const std::optional<Reshaping> reshaping = reshape_edges();
  const double error = std::ranges::max(vertices_.errors());
  if (!reshaping || !is_far_from_overflow(error)) return {0, kInfinity};
  double signed_sum = 0, sum = 0, count = 0;
  triangulate_.run(
      [&](int index, int vertex) { determinant_.set_row(index, &edges_[size_t(vertex) * dimension_]); },
      [&](bool is_odd) {
        signed_sum += (1 - 2 * is_odd) * determinant_.value();
        sum += std::abs(determinant_.value());
        ++count;
      });
  const auto [factor, per_error, fixed, length, surface] = *reshaping;
  const double roundings = (count + dimension_ + kExtraRoundings) * kEpsilon * sum;
  const auto error_with = [&](double in_rows) {
    return (count * determinant_error_(length, in_rows) + roundings) * factor * kSlack;
  };
  const Estimate plain{sum * factor, error_with(fixed + 2 * error * per_error)};
  if (!is_oriented) return plain;
  const double swept = error_with(fixed) + swept_volume(*reshaping, error, count);
  return swept < plain.error ? Estimate{std::abs(signed_sum) * factor, swept} : plain;
}

bool CellVolume::is_within(Estimate estimate, double spare_error) const {
  const auto [volume, error] = estimate;
  return is_moderate(volume) && error <= tolerance_ * (volume - error) + spare_error;
}

// From the lowest rung whose error exceeds the tolerance by no more than `spare_error`, or else from the
// last.
CellVolume::Estimate CellVolume::estimate_within(double spare_error) {
  while (int(indices_.size()) < cell().vertex_count) indices_.push_back(int(indices_.size()));
  triangulate_.start(cell(), std::span(indices_).first(cell().vertex_count), dimension_);
  const bool is_oriented = dimension_ > 2 && triangulate_.orient(cell());
  for (int rung = CellVertices::kAsFound;; ++rung) {
    for (int vertex = 0; rung > CellVertices::kAsFound && vertex < cell().vertex_count; ++vertex)
      vertices_.climb(vertex, rung);
    const Estimate estimate = estimate_volume(is_oriented);
    if (rung == CellVertices::kSharpened || is_within(estimate, spare_error)) return estimate;
  }
}

Rational CellVolume::sliver_volume() {
  const std::span<const int> indices = indices_;
  return sum_determinants(triangulate_, vertices_.geometry(), cell(), indices.first(cell().vertex_count),
                          indices.first(dimension_)) *
         unit_volume_;
}

double CellVolume::measure() {
  if (!cell().is_bounded()) return kInfinity;
  const Estimate estimate = estimate_within(0);
  const bool will_do = is_moderate(rounded_unit_volume_) && is_within(estimate, 0);
  return will_do ? estimate.volume * rounded_unit_volume_ : to_double(sliver_volume());
}

// `spare_error` is the error that earlier cells were allowed and did not use. A cell may take 1/32 of it, so
// only the few cells with large errors need higher rungs. A cell passes on 15/16 of what it leaves of its own
// allowance, and the rest covers the rounding of this bookkeeping.
void CellVolume::add_to(VolumeSum& sum) {
  if ((sum.unbounded |= !cell().is_bounded())) return;
  const Estimate estimate = estimate_within(sum.spare_error / 32);
  const auto [volume, error] = estimate;
  if (is_within(estimate, sum.spare_error / 32)) {
    const double unused = tolerance_ * (volume - error) - error;
    sum.spare_error += unused > 0 ? unused * 0.9375 : unused;
  } else if (is_moderate(volume) && is_moderate(error) &&
             (!sum.most_debt || error * unit_volume_ <= *sum.most_debt)) {
    sum.debt += error * unit_volume_;
  } else {
    sum.value += sliver_volume();
    return;
  }
  sum.value += volume * unit_volume_;
}

}  // namespace polyregions
