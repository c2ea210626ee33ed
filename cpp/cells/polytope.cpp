#include "cells/polytope.hpp"

#include <algorithm>

namespace polyregions {

int Polytope::free_slot() const {
  for (int w = 0; w < words(); ++w) {
    if (const Word free = ~used_slots(w) & (w == 0 ? ~Word{1} : ~Word{0}))
      return 64 * w + std::countr_zero(free);
  }
  return slot_count;
}

// Two vertices span an edge when no third one lies on all the constraints that they share
// (Fukuda and Prodon 1996). At a simple vertex it is enough that they share all but one.
bool Polytope::is_edge(int a, int b, int dimension) const {
  const int width = words(), rank = dimension - int(lines.size());
  const Word *at_a = slots_at(a), *at_b = slots_at(b);
  int shared = 0;
  for (int w = 0; w < width; ++w) shared += std::popcount(at_a[w] & at_b[w]);
  if (shared < rank - 1) return false;
  if (degree(a) == rank || degree(b) == rank) return true;
  for (int v = 0; v < vertex_count; ++v) {
    Word missing = 0;
    for (int w = 0; w < width; ++w) missing |= at_a[w] & at_b[w] & ~slots_at(v)[w];
    if (!missing && v != a && v != b) return false;
  }
  return true;
}

// No other slot holds all its vertices. Two slots never hold one facet, since each cut passes through the
// interior of the cell before it.
bool Polytope::is_facet(int slot) const {
  for (int w = 0; w < words(); ++w) {
    Word common = w == slot >> 6 ? ~bit_of(slot) : ~Word{0};
    for (int v = 0; v < vertex_count; ++v) common &= slots_at(v)[w] | (Word{contains(slots_at(v), slot)} - 1);
    if (common) return false;
  }
  return true;
}

void Polytope::check_simple(int dimension) {
  simple = lines.empty();
  for (int v = 0; simple && v < vertex_count; ++v) simple = degree(v) == dimension;
}

// Two vertices of a polygon are joined just when they share a slot that a third does not lie on.
void Polytope::order_in_cycle(std::vector<int>& corners) const {
  for (auto next = corners.begin() + 1; next < corners.end() - 1; ++next) {
    const Word *last = slots_at(next[-1]), *third = slots_at(corners.back());
    const auto is_joined = [&](int vertex) {
      Word shared = 0;
      for (int w = 0; w < words(); ++w) shared |= last[w] & slots_at(vertex)[w] & ~third[w];
      return shared != 0;
    };
    std::iter_swap(next, std::find_if(next, corners.end() - 1, is_joined));
  }
}

}  // namespace polyregions
