#include "shapes/parts.hpp"

#include <numeric>

#include "arithmetic/interrupt.hpp"

namespace polyregions {

PartVisitor::PartVisitor(const Target& target, const std::vector<Multiple>& multiples)
    : TargetVisitor(target), forbidden_(target.size()), strict_(target.size()) {
  for (size_t index = 0; index < target.size(); ++index) {
    for (const auto [output, strict] : target[index]) {
      const auto [wall, sign] = multiples.at(output);
      const size_t place = std::ranges::find(walls_, wall) - walls_.begin();
      if (place == walls_.size()) walls_.push_back(wall);
      forbidden_[index].resize(walls_.size());
      forbidden_[index][place] |= sign > 0 ? kNegative : kPositive;
      if (strict) strict_[index].push_back(int(place));
    }
  }
  for (std::vector<uint8_t>& signs : forbidden_) signs.resize(walls_.size());
}

void PartVisitor::visit(Features& features, Cells& cells) {
  features_ = &features;
  cells_ = cells.vertices();
  last_stage_ = features.model().last_stage();
  live_.resize(forbidden_.size());
  std::iota(live_.begin(), live_.end(), 0);
  cut(0, 0);
}

// Every wall cuts, even where no alternative needs it; otherwise a neighbour would have vertices that this
// part lacks. The wall itself is a face of both sides, so an alternative that is an equation follows only the
// positive side.
void PartVisitor::cut(int wall, size_t first_live) {
  for (; first_live < live_.size(); ++wall) {
    if (wall == walls()) return find_shares(first_live);
    poll_interrupt_now_and_then();
    const Test test{last_stage_, walls_[wall]};
    const Side side = cells_->side(test);
    if (side == Side::both) break;
    const auto forbids = [&](int alternative) {
      return !allows(alternative, wall, side == Side::positive ? 1 : -1);
    };
    const auto first = live_.begin() + first_live;
    if (std::any_of(first, live_.end(), forbids) && !cells_->touches_zero(test))
      live_.erase(std::remove_if(first, live_.end(), forbids), live_.end());
  }
  const size_t end = live_.size();
  for (const int sign : {1, -1}) {
    for (size_t k = first_live; k < end; ++k) {
      const int alternative = live_[k];
      if (allows(alternative, wall, sign) || (sign > 0 && is_equation(alternative, wall)))
        live_.push_back(alternative);
    }
    if (live_.size() == end) continue;
    const CutsOfRegion cuts(*cells_);
    cells_->clip({{last_stage_, walls_[wall]}, sign > 0}, nullptr);
    cut(wall + 1, end);
    live_.resize(end);
  }
}

void PartVisitor::find_shares(size_t first_live) {
  const int count = cells_->polytope().vertex_count;
  signs_.clear();
  for (int vertex = 0; vertex < count; ++vertex) {
    for (const int wall : walls_) signs_.push_back(int8_t(cells_->sign_at({last_stage_, wall}, vertex)));
  }
  size_t found = 0;
  shared_vertices_.clear();
  for (const int alternative : std::span(live_).subspan(first_live)) {
    Share& share = room(shares_, found + 1)[found];
    share.alternative = alternative;
    share.vertices.clear();
    const size_t before = shared_vertices_.size();
    for (int vertex = 0; vertex < count; ++vertex) {
      int wall = 0;
      while (wall < walls() && allows(alternative, wall, sign(wall, vertex))) ++wall;
      if (wall < walls()) continue;
      share.vertices.push_back(vertex);
      if (!is_ray(vertex)) shared_vertices_.push_back(vertex);
    }
    if (is_tied(share)) shared_vertices_.resize(before);
    found += shared_vertices_.size() > before;
  }
  if (found == 0) return;
  numbers_.assign(count, kUnnamed);
  has_started_naming_ = false;
  visit_part(std::span(shares_).first(found));
}

bool PartVisitor::is_tied(const Share& share) const {
  return std::ranges::any_of(strict_[share.alternative], [&](int wall) {
    return std::ranges::all_of(share.vertices, [&](int vertex) { return sign(wall, vertex) == 0; });
  });
}

Index PartVisitor::number(int vertex, VertexNames& names) {
  if (numbers_[vertex] != kUnnamed) return numbers_[vertex];
  if (!std::exchange(has_started_naming_, true)) namer_.start(*features_, *cells_, shared_vertices_);
  namer_.write_name(vertex, std::span(signs_).subspan(size_t(vertex) * walls_.size(), walls_.size()), name_);
  return numbers_[vertex] = names.add(name_);
}

}  // namespace polyregions
