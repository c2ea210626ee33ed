#include "regions/cell_vertices.hpp"

namespace polyregions {

CellVertices::CellVertices(const Model& model, double tolerance)
    : coordinates_(model.coordinates),
      dimension_(model.dimension()),
      chart_(coordinates_.centre, coordinates_.scale, tolerance),
      determinant_error_(dimension_),
      row_(dimension_),
      determinant_(dimension_) {}

void CellVertices::start(VertexCells& cells) {
  cell_ = &cells.polytope();
  geometry_ = &cells.geometry();
  room(positions_, size_t(cell_->vertex_count) * dimension_ + 1);
  room(errors_, cell_->vertex_count);
  for (int vertex = 0; vertex < cell_->vertex_count; ++vertex) estimate(vertex);
}

void CellVertices::estimate(int vertex) {
  const double* record = geometry_->record(cell_->vertices[vertex]);
  const double radius = record[kRadius], weight = record[kCoordinates + dimension_];
  const double inverse = cell_->is_ray(vertex) ? 1 : 1 / weight;
  double* position = &positions_[size_t(vertex) * dimension_];
  double square = 1;
  for (int c = 0; c < dimension_; ++c) {
    position[c] = record[kCoordinates + c] * inverse;
    square += position[c] * position[c];
  }
  errors_[vertex] = cell_->is_ray(vertex) ? radius : position_error(radius, weight, std::sqrt(square));
}

void CellVertices::climb(int vertex, int rung) {
  if (rung == kAsFound || !cell_->lines.empty()) return;
  geometry_->tighten(*cell_, vertex, rung == kSharpened);
  estimate(vertex);
}

void CellVertices::write_vertex(int vertex, double* point) {
  for (int rung = kAsFound; rung < kExact; ++rung) {
    climb(vertex, rung);
    if (chart_.write_point(position(vertex), errors_[vertex], cell_->is_ray(vertex), point)) return;
  }
  write_exactly(geometry_->exact_vertex(*cell_, vertex), point);
}

void CellVertices::write_line(int line, double* direction) const {
  write_exactly(geometry_->given_coordinates(cell_->lines[line]), direction);
}

void CellVertices::write_exactly(std::span<const Integer> vertex, double* point) const {
  const RationalVector exact = coordinates_.point_to_chart(vertex);
  Rational size = exact.back();
  for (int c = 0; vertex.back() == 0 && c < dimension_; ++c) size = std::max<Rational>(size, abs(exact[c]));
  for (int c = 0; c < dimension_; ++c) point[c] = to_double(exact[c] / size);
}

// Rows are scaled to a 1-norm of 1, since a long one would otherwise hide a short one. In the exact
// determinant, moving the weights from the last column to the first takes a swap for each dimension.
bool CellVertices::is_right_handed(std::span<const int> simplex) {
  double error = 0;
  for (int index = 0; index < dimension_; ++index) {
    const int from = simplex[0], to = simplex[index + 1];
    error += write_unit_step(cell_->is_ray(to) ? nullptr : position(from), position(to),
                             errors_[from] + errors_[to], dimension_, row_.data());
    determinant_.set_row(index, row_.data());
  }
  if (std::abs(determinant_.value()) > determinant_error_(1, error)) return determinant_.value() > 0;

  Determinant<Integer> exact(dimension_ + 1);
  for (int index = 0; index <= dimension_; ++index)
    exact.set_row(index, geometry_->exact_vertex(*cell_, simplex[index]).data());
  return (exact.value() > 0) == (dimension_ % 2 == 0);
}

std::span<const int> CellVertices::order() {
  order_.resize(cell_->vertex_count);
  std::iota(order_.begin(), order_.end(), 0);
  if (dimension_ != 2 || !cell_->lines.empty()) return order_;
  cell_->order_in_cycle(order_);
  const auto ray = [&](int vertex) { return cell_->is_ray(vertex); };
  std::ranges::rotate(order_, std::ranges::find_if_not(order_, ray));
  if (!is_right_handed(std::array{order_[0], order_[1], order_.back()}))
    std::reverse(order_.begin() + 1, order_.end());
  if (const auto first = std::ranges::find_if(order_, ray); first != order_.end())
    std::ranges::rotate(order_, first + 1);
  return order_;
}

}  // namespace polyregions
