#include "sections/walls.hpp"

#include <algorithm>

#include "arithmetic/interrupt.hpp"

namespace polyregions {

Walls::Walls(Features& features, Geometry& geometry)
    : features_(features),
      geometry_(geometry),
      kernels_(features.kernels()),
      size_(features.model().size()),
      levels_(new Level[size_]),
      form_(size_) {
  for (int dimension = 0; dimension < size_; ++dimension) levels_[dimension].faces.resize(dimension + 1);
}

void Walls::load(int stage, std::span<const Contest> contests) {
  constexpr double kFarBelow = -0x1p200;
  int rank = 3;
  for (const Contest& contest : contests) rank = std::max(rank, std::popcount(contest.features));
  const size_t units = contests.size(), width = (units + 7) & ~7, block = (size_ + 1) * width;
  double *forms = room(forms_, rank * block), *bounds = forms + (rank - 1) * block;
  std::fill_n(forms, rank * block, 0.0);
  room(features_of_, units * rank);
  for (size_t unit = 0; unit < units; ++unit) {
    int *own = &features_of_[unit * rank], count = 0;
    for_each_member(&contests[unit].features, 1, [&](State state) {
      own[count++] = features_.model().stages[stage].feature(contests[unit].unit, state);
    });
    DifferenceErrorBound differences;
    for (int k = 1; k < count; ++k) {
      const double error = features_.load({stage, own[k], own[0]}, form_.data());
      double magnitude = 0;
      for (int c = 0; c < size_; ++c)
        magnitude += std::abs(forms[(k - 1) * block + c * width + unit] = form_[c]);
      differences.add(magnitude, features_.certified() ? error : 0);
    }
    for (int k = count; k < rank; ++k) forms[(k - 1) * block + size_ * width + unit] = k * kFarBelow;
    const ValueErrorBound bound = differences.for_size(size_);
    bounds[unit] = features_.certified() ? bound.fixed : kUncertifiedTolerance * differences.magnitude();
    bounds[width + unit] = features_.certified() ? bound.per_radius : 0;
  }
  stage_ = stage;
  units_ = ~Word{0} >> (64 - units);
  maxima_ = {rank, size_, int(width), forms, bounds};
}

bool Walls::count(const Part& part, Word face, uint64_t* faces) {
  const int dimension = size_ - 1 - std::popcount(face);
  held_.clear();
  hold(face);
  if (dimension > 2) pairs_.assign(std::bit_width(units_) * maxima_.rank * maxima_.rank, -1);
  const Geometry::Mark mark = geometry_.mark();
  first_own_vertex_ = mark.vertices;
  const bool proved = count(part, dimension, units_, given_facets_);
  geometry_.rewind(mark);
  if (proved) std::ranges::copy(levels_[dimension].faces, faces);
  return proved;
}

// Leaves the result in the level of that dimension.
bool Walls::count(const Part& part, int dimension, Word units, int used_facets) {
  // Only unproved signs fail this.
  if (dimension < 0 || part.count <= dimension || (dimension == 1 && part.count > 2)) return false;
  Level& level = levels_[dimension];
  std::vector<int64_t>& faces = level.faces;
  std::ranges::fill(faces, 0);
  faces[0] = 1;
  if (dimension == 0 || !units) return true;

  WallScreening& screening = level.screening;
  screening.values = room(level.values, size_t(part.count) * maxima_.rank * maxima_.width);
  const auto proves = [&] {
    const VertexList vertices{geometry_.pool(), part.vertices.data(), part.count};
    return kernels_.screen_walls(maxima_, vertices, units, screening) &&
           (dimension > 2 || !screening.units || count_in_plane(part, dimension));
  };
  if (!proves() && !(tighten(part) && proves())) return false;
  if (dimension <= 2) return true;
  while (screening.units) {
    const int unit = std::bit_width(screening.units) - 1;
    erase(&screening.units, unit);
    for (Word first = screening.alive[unit]; first; first &= first - 1) {
      for (Word second = first & (first - 1); second; second &= second - 1) {
        const int vertices = geometry_.mark().vertices;
        if (!count_wall(part, dimension, unit, std::countr_zero(first), std::countr_zero(second),
                        used_facets))
          return false;
        geometry_.rewind({vertices, geometry_.mark().constraints});
      }
    }
  }
  return true;
}

bool Walls::count_in_plane(const Part& part, int dimension) {
  Level& level = levels_[dimension];
  WallCount found;
  if (!kernels_.count_walls(maxima_, level.screening, part.facets.data(), part.count, found)) return false;
  level.faces[0] += found.walls - found.ridges + found.crossings;
  level.faces[1] = found.walls + dimension * found.crossings;
  if (dimension == 2) level.faces[2] = found.ridges + found.crossings;
  return true;
}

// A face on which more features tie is counted with the wall of its first two.
bool Walls::count_wall(const Part& part, int dimension, int unit, int i, int j, int used_facets) {
  Level& level = levels_[dimension];
  const size_t width = maxima_.width;
  poll_interrupt_now_and_then();
  sort_vertices(part, [&](int v) {
    const double* values = level.screening.values + v * maxima_.rank * width + unit;
    return values[i * width] > values[j * width];
  });
  add_crossings(constraint_for(unit, i, j), 0, level.wall);

  Word ridges = 0;
  for (Word rivals = level.screening.alive[unit] ^ bit_of(i) ^ bit_of(j); rivals; rivals &= rivals - 1) {
    poll_interrupt_now_and_then();
    const int k = std::countr_zero(rivals), constraint = constraint_for(unit, i, k);
    const double* record = geometry_.constraint_record(constraint);
    bool proved = true;
    sort_vertices(level.wall, [&](int v) {
      const auto [value, magnitude, sign] = evaluate({record + kCoefficients, size_t(size_)}, record[kError],
                                                     geometry_.record(level.wall.vertices[v]));
      proved &= features_.certified() ? sign != ProvedSign::unknown
                                      : std::abs(value) > kUncertifiedTolerance * magnitude;
      return value > 0;
    });
    if (!proved) return false;
    if (above_.count == 0) return true;
    if (below_.count == 0) continue;
    if (used_facets == 64) return false;
    constraints_[used_facets] = constraint;
    if (k > j) ridges |= bit_of(used_facets);
    add_crossings(constraint, bit_of(used_facets++), level.wall);
  }
  held_.resize(size_ - 1 - dimension);
  held_.push_back(constraint_for(unit, i, j));
  if (!count(level.wall, dimension - 1, level.screening.units, used_facets)) return false;
  add_section(dimension, 1);
  return count_faces_of_wall(dimension, level.wall, 0, ridges, used_facets);
}

// Those in which `larger`, where the facets of `face` meet, meets one or more `further` ones.
bool Walls::count_faces_of_wall(int dimension, const Part& larger, Word face, Word further, int used_facets) {
  const int codim = 2 + std::popcount(face);
  if (codim > dimension) return true;
  Part& part = levels_[dimension - codim].face;
  part.reserve(larger.count);
  while (further) {
    const Word facet = further & -further, smaller = face | facet;
    further &= further - 1;
    part.count = 0;
    for (int v = 0; v < larger.count; ++v) part.add_if_on(facet, larger.vertices[v], larger.facets[v]);
    if (part.count == 0) continue;
    if (dimension - codim > 1) poll_interrupt_now_and_then();
    held_.resize(size_ - dimension);
    hold(smaller);
    if (!count(part, dimension - codim, levels_[dimension].screening.units, used_facets)) return false;
    add_section(dimension, codim);
    if (!count_faces_of_wall(dimension, part, smaller, further, used_facets)) return false;
  }
  return true;
}

// The faces inside a section are faces themselves. And the rule for regions holds for those of the earlier
// units' faces that the section crosses, which keep their codimension.
void Walls::add_section(int dimension, int codim) {
  std::vector<int64_t>&faces = levels_[dimension].faces, &inside = levels_[dimension - codim].faces;
  for (size_t k = 0; k < inside.size(); ++k) {
    faces[k + codim] += inside[k];
    faces[k] += codim % 2 ? inside[k] : -inside[k];
  }
}

// Solves again for the vertices that were made here, and returns whether any gained a new radius.
bool Walls::tighten(const Part& part) {
  bool solved = false;
  std::vector<const double*> rows;
  for (int v = 0; v < part.count && features_.certified(); ++v) {
    if (part.vertices[v] < first_own_vertex_) continue;
    rows.clear();
    for (const int constraint : held_) rows.push_back(geometry_.constraint_record(constraint));
    for_each_member(&part.facets[v], 1,
                    [&](int facet) { rows.push_back(geometry_.constraint_record(constraints_[facet])); });
    POLYREGIONS_INVARIANT(int(rows.size()) == size_ - 1);
    solved |= solver_.solve(rows, geometry_.record(part.vertices[v]));
  }
  return solved;
}

void Walls::hold(Word facets) {
  for_each_member(&facets, 1, [&](int facet) { held_.push_back(constraints_[facet]); });
}

int Walls::constraint_for(int unit, int winner, int rival) {
  const int first = unit * maxima_.rank;
  int& constraint = pairs_[(first + winner) * maxima_.rank + rival];
  if (constraint < 0)
    constraint =
        geometry_.add_constraint({stage_, features_of_[first + winner], features_of_[first + rival]});
  return constraint;
}

void Walls::sort_vertices(const Part& part, const auto& is_above) {
  above_.reserve(part.count);
  below_.reserve(part.count + 8);
  int above = 0, below = 0;
  for (int v = 0; v < part.count; ++v) {
    const bool positive = is_above(v);
    above_.vertices[above] = below_.vertices[below] = part.vertices[v];
    above_.facets[above] = below_.facets[below] = part.facets[v];
    above += positive;
    below += !positive;
  }
  above_.count = above;
  below_.count = below;
}

// Makes a part of the vertices at which the constraint crosses edges between the sorted ones. With a facet
// for it to be, the part has the vertices above it too.
void Walls::add_crossings(int constraint, Word facet, Part& to) {
  // Only unproved signs give a vertex more edges than the cell has dimensions.
  const size_t most = size_t(above_.count) * (features_.certified() ? size_ - 1 : below_.count);
  const int count = kernels_.find_edges(above_.facets.data(), above_.count, below_.facets.data(),
                                        below_.count, room(edges_, 2 * most));
  const int first = geometry_.add_vertices(count), kept = facet ? above_.count : 0;
  to.reserve(to.count = kept + count);
  std::copy_n(above_.vertices.data(), kept, to.vertices.data());
  std::copy_n(above_.facets.data(), kept, to.facets.data());
  Crossing* crossings = room(crossings_, count);
  for (int k = 0; k < count; ++k) {
    const int from = edges_[2 * k], end = edges_[2 * k + 1];
    const Word leaving = above_.facets[from] & ~below_.facets[end];
    crossings[k] = {above_.vertices[from], below_.vertices[end],
                    geometry_.constraint_record(constraints_[std::countr_zero(leaving | bit_of(63))])};
    to.vertices[kept + k] = first + k;
    to.facets[kept + k] = (above_.facets[from] ^ leaving) | facet;
  }
  // A vertex that gets no volume still has a radius.
  if (count > 0) {
    kernels_.interpolate(size_, geometry_.pool(), geometry_.constraint_record(constraint), crossings, count,
                         geometry_.record(first));
  }
}

}  // namespace polyregions
