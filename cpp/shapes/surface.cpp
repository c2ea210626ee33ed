#include "shapes/surface.hpp"

#include <array>

#include "arithmetic/interrupt.hpp"

namespace polyregions {

void Surface::add(std::span<Index> corners, int reason) {
  bool reversed = corners.size() == 2 && corners[0] > corners[1];
  std::ranges::rotate(corners, std::ranges::min_element(corners));
  if (corners.size() > 2 && (reversed = corners[1] > corners.back()))
    std::ranges::reverse(corners.subspan(1));
  uses_.push_back({faces_.add(corners), reason, reversed});
}

void Surface::absorb(const Surface& other) {
  const Indices numbers = names.absorb(other.names);
  for (size_t k = 0; k < numbers.size(); ++k) {
    const auto position = other.positions.begin() + k * dimension_;
    if (size_t{numbers[k]} * dimension_ == positions.size())
      positions.insert(positions.end(), position, position + dimension_);
  }
  Indices corners;
  for (const auto& [face, reason, reversed] : other.uses_) {
    corners.clear();
    for (const Index corner : other.faces_[face]) corners.push_back(numbers[corner]);
    if (reversed) std::ranges::reverse(corners);
    add(corners, reason);
  }
}

// Chooses which sides of a facet the mesh gets, so that it is closed. The facets of solid parts cancel where
// two parts meet, and what is left is the solid's boundary. A facet on a wall gets one side, since the wall's
// surface is closed within the domain, unless the set has a solid on which it may end. Any other facet gets
// both sides.
void Surface::choose_sides(std::span<const Use> uses, bool is_solid, std::vector<bool>& reversals) {
  reversals.clear();
  if (uses[0].reason == kOfSolid) {
    if (uses.size() == 1 || uses[1].reason != kOfSolid) reversals = {uses[0].reversed};
    return;
  }
  for (const Use& use : uses) {
    if (!is_solid && use.reason != kTouching) reversals.push_back(use.reversed);
  }
  if (reversals.empty()) reversals = {false, true};
}

Mesh Surface::mesh() const {
  std::vector<Use> uses = uses_;
  std::ranges::sort(uses);
  uses.erase(std::unique(uses.begin(), uses.end()), uses.end());
  Mesh mesh;
  mesh.is_solid = std::ranges::count(uses, kOfSolid, &Use::reason) > 0;
  std::vector<bool> reversals;
  for (auto first = uses.begin(), last = first; first != uses.end(); first = last) {
    if (first->face % 4096 == 0) poll_interrupt();
    last = std::find_if(first, uses.end(), [&](const Use& use) { return use.face != first->face; });
    const auto corners = faces_[first->face];
    if (int(corners.size()) < dimension_) continue;
    choose_sides({first, last}, mesh.is_solid, reversals);
    for (const bool reversed : reversals) {
      if (dimension_ == 2) mesh.segments.insert(mesh.segments.end(), {corners[reversed], corners[!reversed]});
      for (size_t k = 1; k + 1 < corners.size(); ++k)
        mesh.triangles.insert(mesh.triangles.end(),
                              {corners[0], corners[k + reversed], corners[k + !reversed]});
    }
  }
  if (dimension_ == 3) add_loose_segments(mesh);
  add_used_vertices(mesh);
  return mesh;
}

void Surface::add_loose_segments(Mesh& mesh) const {
  Numbering sides;
  std::vector<bool> is_end(names.size());
  for (Index face = 0; face < faces_.size(); ++face) {
    if (const auto ends = faces_[face]; ends.size() == 2) is_end[ends[0]] = is_end[ends[1]] = true;
  }
  for (size_t k = 0; k < mesh.triangles.size(); ++k) {
    const Index a = Index(mesh.triangles[k]), b = Index(mesh.triangles[k % 3 == 2 ? k - 2 : k + 1]);
    if (is_end[a] && is_end[b]) sides.add(std::array{std::min(a, b), std::max(a, b)});
  }
  const Index known = sides.size();
  for (Index face = 0; face < faces_.size(); ++face) {
    if (const auto ends = faces_[face]; ends.size() == 2 && sides.add(ends) >= known)
      mesh.segments.insert(mesh.segments.end(), ends.begin(), ends.end());
  }
}

// The others lie inside a solid.
void Surface::add_used_vertices(Mesh& mesh) const {
  std::vector<int64_t> places(names.size());
  for (Index face = 0; face < faces_.size(); ++face) {
    if (faces_[face].size() == 1) places[faces_[face][0]] = 1;
  }
  for (const auto* corners : {&mesh.triangles, &mesh.segments}) {
    for (const int64_t corner : *corners) places[corner] = 1;
  }
  for (size_t vertex = 0; vertex < places.size(); ++vertex) {
    const auto position = positions.begin() + vertex * dimension_;
    if (std::exchange(places[vertex], mesh.vertices.size() / dimension_))
      mesh.vertices.insert(mesh.vertices.end(), position, position + dimension_);
  }
  for (auto* corners : {&mesh.triangles, &mesh.segments}) {
    for (int64_t& corner : *corners) corner = places[corner];
  }
}

}  // namespace polyregions
