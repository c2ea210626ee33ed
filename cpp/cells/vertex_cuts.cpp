// How a VertexCells cuts its top cell. A child lists its new vertices first.
#include <algorithm>

#include "arithmetic/interrupt.hpp"
#include "cells/vertex_cells.hpp"

namespace polyregions {
namespace {

constexpr double kRadiusWorthSolving = 0x1p-36;

// a x + b y
IntegerVector combine(const Integer& a, const IntegerVector& x, const Integer& b, const IntegerVector& y) {
  IntegerVector result(x.size());
  for (size_t c = 0; c < x.size(); ++c) {
    result[c] = a * x[c];
    mpz_addmul(result[c].get_mpz_t(), b.get_mpz_t(), y[c].get_mpz_t());
  }
  return result;
}

// More than any polytope with so many facets has (from McMullen's upper bound theorem).
double most_vertices(int facets, int dimension) {
  double count = 2;
  for (int k = 0; k < dimension / 2; ++k) count = count * (facets - k) / (k + 1);
  return count;
}

}  // namespace

void VertexCells::sort_vertices(const auto& sign_of) {
  const int count = top().vertex_count;
  int *below = room(sorted_[kBelow].indices, count), *on = room(sorted_[kOn].indices, count),
      *above = room(sorted_[kAbove].indices, count);
  int below_count = 0, on_count = 0, above_count = 0;
  for (int v = 0; v < count; ++v) {
    const int sign = sign_of(v);
    below[below_count] = on[on_count] = above[above_count] = v;
    below_count += sign < 0;
    on_count += sign == 0;
    above_count += sign > 0;
  }
  sorted_[kBelow].count = below_count;
  sorted_[kOn].count = on_count;
  sorted_[kAbove].count = above_count;
}

void VertexCells::sort_by_test(const Test& test) {
  sort_vertices([&](int v) { return geometry_.sign(test, top(), v); });
}

void VertexCells::split(int index, const Word* open) {
  const Cell& cell = top();
  const size_t words = cell.watched->words;
  const Word* signs = cell.signs.data() + (index >> 6);
  sort_vertices([=](size_t v) {
    return int(signs[2 * v * words] >> (index & 63) & 1) -
           int(signs[(2 * v + 1) * words] >> (index & 63) & 1);
  });
  constexpr bool kBoth[] = {true, false};
  cut(cell.watched->watch->tests[index], kBoth, open);
}

void VertexCells::clip(const Cut& kept, const Word* open) {
  sort_by_test(kept.test);
  cut(kept.test, {&kept.positive, 1}, open);
}

void VertexCells::cut(const Test& test, std::span<const bool> sides, const Word* open) {
  Cell& parent = top();
  if (!parent.lines.empty()) {
    if (const int line = crossed_line(test); line >= 0) return cut_line(test, line, sides, open);
  }
  POLYREGIONS_INVARIANT(is_consistent(parent));
  const int constraint = geometry_.add_constraint(test), slot = parent.free_slot(),
            count = find_edges(parent);
  // The test takes both signs, so the cut is a facet of each part.
  POLYREGIONS_INVARIANT(!features_.certified() || (sorted_[kAbove].count > 0 && sorted_[kBelow].count > 0));
  POLYREGIONS_INVARIANT(!features_.certified() ||
                        count + sorted_[kOn].count + int(parent.lines.size()) >= dimension_);
  const Cell* first = nullptr;
  for (const bool positive : sides) {
    Cell& child = push();
    start_child(parent, child, slot, {constraint, positive},
                count + sorted_[kOn].count + sorted_[positive ? kAbove : kBelow].count);
    add_old_vertices(parent, child, slot, count);
    if (first) {
      std::copy_n(first->vertices.data(), count, child.vertices.data());
      std::copy_n(first->incidence.data(), size_t(count) * child.words(), child.incidence.data());
      std::copy_n(first->signs.data(), size_t(count) * 2 * child.watched->words, child.signs.data());
    } else {
      add_crossings(parent, child, slot, count, open);
      first = &child;
    }
    child.mark = geometry_.mark();
  }
  if (parent.simple && sorted_[kOn].count == 0) return;
  for (int i = size_ - int(sides.size()); i < size_; ++i) {
    cells_[i]->drop_redundant_slots(
        [&](const Facet& facet) { return geometry_.is_domain(facet.constraint); });
    cells_[i]->check_simple(dimension_);
  }
}

int VertexCells::find_edges(const Cell& parent) {
  const Sorted &above = sorted_[kAbove], &below = sorted_[kBelow];
  int count = 0;
  if (parent.simple && parent.words() == 1) {
    Word *above_slots = room(above_, above.count), *below_slots = room(below_, below.count + 8);
    for (int i = 0; i < above.count; ++i) above_slots[i] = parent.incidence[above.indices[i]];
    for (int j = 0; j < below.count; ++j) below_slots[j] = parent.incidence[below.indices[j]];
    const size_t most = size_t(above.count) * (features_.certified() ? dimension_ : below.count);
    count = kernels_.find_edges(above_slots, above.count, below_slots, below.count, room(edges_, 2 * most));
  } else {
    for (int i = 0; i < above.count; ++i) {
      if (i % 64 == 63) poll_interrupt();
      for (int j = 0; j < below.count; ++j) {
        if (!parent.is_edge(above.indices[i], below.indices[j], dimension_)) continue;
        ++count;
        int* edge = room(edges_, 2 * size_t(count)) + 2 * count - 2;
        edge[0] = i;
        edge[1] = j;
      }
    }
  }
  // Unproved signs can describe no polytope, and then the vertices could multiply without end.
  if (!features_.certified() && count > 64) {
    count = int(std::min<double>(count, most_vertices(parent.slot_count + 1, dimension_)));
  }
  return count;
}

void VertexCells::start_child(const Cell& parent, Cell& child, int slot, Facet facet, int vertex_count) {
  child.slot_count = std::max(parent.slot_count, slot + 1);
  std::copy_n(parent.slots.data(), parent.slot_count, room(child.slots, child.slot_count));
  child.slots[slot] = facet;
  if (!parent.lines.empty() || !child.lines.empty()) child.lines = parent.lines;
  child.simple = parent.simple;
  child.watched = parent.watched;
  child.vertex_count = vertex_count;
  room(child.vertices, vertex_count);
  room(child.signs, size_t(vertex_count) * 2 * child.watched->words);
  Word* incidence = room(child.incidence, size_t(vertex_count) * child.words());
  if (child.words() != parent.words()) std::fill_n(incidence, size_t(vertex_count) * child.words(), 0);
}

void VertexCells::add_old_vertices(Cell& parent, Cell& child, int slot, int at) {
  const auto copy_vertex = [&](int from) {
    child.vertices[at] = parent.vertices[from];
    std::copy_n(parent.slots_at(from), parent.words(), child.slots_at(at));
    std::copy_n(parent.signs_at(from), 2 * parent.watched->words, child.signs_at(at));
  };
  for (int i = 0; i < sorted_[kOn].count; ++i, ++at) {
    copy_vertex(sorted_[kOn].indices[i]);
    insert(child.slots_at(at), slot);
    geometry_.mark_degenerate(child.vertices[at]);
  }
  const Sorted& kept = sorted_[child.slots[slot].positive ? kAbove : kBelow];
  if (child.words() > 1 || child.watched->words != 1) {
    for (int i = 0; i < kept.count; ++i, ++at) copy_vertex(kept.indices[i]);
    return;
  }
  for (int i = 0, count = kept.count; i < count; ++i, ++at) {
    const int from = kept.indices[i];
    child.vertices[at] = parent.vertices[from];
    child.incidence[at] = parent.incidence[from];
    std::copy_n(&parent.signs[2 * from], 2, &child.signs[2 * at]);
  }
}

void VertexCells::add_crossings(Cell& parent, Cell& child, int slot, int count, const Word* open) {
  int* edges = edges_.data();
  for (int k = 0; k < count; ++k) {
    edges[2 * k] = sorted_[kAbove].indices[edges[2 * k]];
    edges[2 * k + 1] = sorted_[kBelow].indices[edges[2 * k + 1]];
  }
  for (int w = 0; w < parent.words(); ++w) {
    for (int k = 0; k < count; ++k) {
      child.slots_at(k)[w] = parent.slots_at(edges[2 * k])[w] & parent.slots_at(edges[2 * k + 1])[w];
    }
  }
  for (int k = 0; k < count; ++k) insert(child.slots_at(k), slot);

  const size_t words = parent.watched->words;
  Word* unknown = room(unknown_, count * words);
  for (size_t w = 0; w < words; ++w) {
    for (int k = 0; k < count; ++k) {
      const Word *a = parent.signs_at(edges[2 * k]) + w, *b = parent.signs_at(edges[2 * k + 1]) + w;
      const Word positive = a[0] | b[0], negative = a[words] | b[words];
      Word* signs = child.signs.data() + 2 * k * words + w;
      signs[0] = positive & ~negative;
      signs[words] = negative & ~positive;
      unknown[k * words + w] = positive & negative & open[w];
    }
  }
  if (parent.lines.empty() && !geometry_.is_domain(child.slots[slot].constraint)) {
    place_crossings(parent, child, slot, count);
  } else {
    place_crossings_exactly(parent, child, slot, count);
  }
  find_signs(child, count);
}

void VertexCells::place_crossings(Cell& parent, Cell& child, int slot, int count) {
  const int first = geometry_.add_vertices(count), words = parent.words();
  const bool certified = features_.certified();
  Crossing* crossings = room(crossings_, count);
  for (int k = 0; k < count; ++k) {
    int from = edges_[2 * k], to = edges_[2 * k + 1];
    const double* leaving = nullptr;
    if (certified) {
      if (geometry_.record(parent.vertices[from])[kVolume] == 0) std::swap(from, to);
      const Word *at_from = parent.slots_at(from), *at_to = parent.slots_at(to);
      int w = 0;
      while (w + 1 < words && !(at_from[w] & ~at_to[w])) ++w;
      POLYREGIONS_INVARIANT((at_from[w] & ~at_to[w]) != 0);
      leaving = geometry_.constraint_record(
          parent.slots[64 * w + std::countr_zero(at_from[w] & ~at_to[w])].constraint);
    }
    crossings[k] = {parent.vertices[from], parent.vertices[to], leaving};
    child.vertices[k] = first + k;
  }
  if (count == 0 || kernels_.interpolate(dimension_ + 1, geometry_.pool(),
                                         geometry_.constraint_record(child.slots[slot].constraint), crossings,
                                         count, geometry_.record(first))) {
    return;
  }
  for (int k = 0; k < count; ++k) {
    double* record = geometry_.record(first + k);
    if (record[kVolume] > 0) continue;
    place_on_short_edge(geometry_.record(crossings[k].from), geometry_.record(crossings[k].to),
                        dimension_ + 1, record);
    // Between vertices without a volume a radius compounds, but it takes a few cuts to matter.
    if (record[kRadius] < kRadiusWorthSolving && geometry_.record(crossings[k].from)[kVolume] == 0) {
      geometry_.mark_degenerate(first + k);
    } else {
      geometry_.settle(child, k);
    }
  }
}

// For the domain and for cells with lines, all of whose vertices are given exactly.
void VertexCells::place_crossings_exactly(Cell& parent, Cell& child, int slot, int count) {
  const auto form = geometry_.exact_form(geometry_.test_of(child.slots[slot].constraint));
  for (int k = 0; k < count; ++k) {
    poll_interrupt();
    const IntegerVector& above = geometry_.given_coordinates(parent.vertices[edges_[2 * k]]);
    const IntegerVector& below = geometry_.given_coordinates(parent.vertices[edges_[2 * k + 1]]);
    child.vertices[k] =
        geometry_.add_exact_vertex(combine(-dot(form, below), above, dot(form, above), below));
  }
}

// Everything slides along the line onto the cut, and the line becomes a ray on each side.
void VertexCells::cut_line(const Test& test, int line, std::span<const bool> sides, const Word* open) {
  const Cell& parent = top();
  const int constraint = geometry_.add_constraint(test), count = parent.vertex_count;
  const int slot = parent.free_slot();
  const auto form = geometry_.exact_form(test);
  const IntegerVector& direction = geometry_.given_coordinates(parent.lines[line]);
  const Integer rate = dot(form, direction), size = abs(rate), sign = sgn(rate);
  const auto slide = [&](int id) {
    const IntegerVector& point = geometry_.given_coordinates(id);
    return geometry_.add_exact_vertex(combine(size, point, -sign * dot(form, point), direction));
  };
  const int first = size_;
  for (const bool positive : sides) {
    Cell& child = push();
    start_child(parent, child, slot, {constraint, positive}, count + 1);
    child.lines.erase(child.lines.begin() + line);
    for (int& id : child.lines) id = slide(id);
    for (int v = 0; v < count; ++v) {
      child.vertices[v] = slide(parent.vertices[v]);
      std::copy_n(parent.slots_at(v), parent.words(), child.slots_at(v));
      insert(child.slots_at(v), slot);
    }
    child.vertices[count] =
        geometry_.add_exact_vertex(combine(positive ? sign : -sign, direction, 0, direction));
    for (int w = 0; w < parent.words(); ++w) child.slots_at(count)[w] = parent.used_slots(w);
    insert(child.slots_at(count), 0);
    child.check_simple(dimension_);
    child.mark = geometry_.mark();
  }
  for (int i = first; i < size_; ++i) {
    Cell& child = *cells_[i];
    if (child.lines.empty() && test.stage != Geometry::kDomain) {
      for (int v = 0; v <= count; ++v) geometry_.settle(child, v);
    }
    find_all_signs(child, open);
  }
}

}  // namespace polyregions
