// The combinatorics of one cell: which vertex lies on which constraint. No numbers appear here.
#pragma once

#include <vector>

#include "cells/bits.hpp"
#include "kernels/aligned.hpp"

namespace polyregions {

// A constraint of the Geometry, and the side of it that the cell is on.
struct Facet {
  int constraint;
  bool positive;
};

// In homogeneous coordinates a cell is a cone, so rays are vertices like any other, and "weight >= 0" is one
// more constraint of the domain. Arrays may be longer than their counts.
struct Polytope {
  int vertex_count = 0;
  std::vector<int> vertices;  // ids in the Geometry
  std::vector<int> lines;

  // Constraints sit in slots. A slot that no vertex lies on is free. Every other one holds a facet, or a
  // constraint of the domain, which stays for as long as it touches the cell. Slot 0 is kept for
  // "weight >= 0", so the rays are the vertices on it.
  int slot_count = 0;
  std::vector<Facet> slots;
  std::vector<Word> incidence;  // for each vertex, the set of its slots
  bool simple = false;          // known to have no lines, and just d slots at each vertex

  int words() const { return slot_count <= 64 ? 1 : words_for(slot_count); }
  const Word* slots_at(int vertex) const { return incidence.data() + size_t(vertex) * words(); }
  Word* slots_at(int vertex) { return incidence.data() + size_t(vertex) * words(); }
  int degree(int vertex) const { return count_members(slots_at(vertex), words()); }

  bool is_ray(int vertex) const { return contains(slots_at(vertex), 0); }
  bool is_bounded() const { return lines.empty() && !(used_slots(0) & 1); }
  // Word `word` of the set of slots in use.
  Word used_slots(int word) const {
    Word used = 0;
    for (int v = 0; v < vertex_count; ++v) used |= slots_at(v)[word];
    return used;
  }
  void for_each_used_slot(const auto& action) const {
    for (int w = 0; w < words(); ++w) {
      const Word used = used_slots(w);
      for_each_member(&used, 1, [&](int bit) { action(64 * w + bit); });
    }
  }
  // May be slot_count.
  int free_slot() const;
  bool is_edge(int a, int b, int dimension) const;
  // Puts the vertices of a two-dimensional face, of a cell with no line, in a cycle that may run either way.
  void order_in_cycle(std::vector<int>& corners) const;
  // Frees the slots that hold no facet, except those that `keep` accepts.
  void drop_redundant_slots(const auto& keep);
  void check_simple(int dimension);

 private:
  bool is_facet(int slot) const;
};

void Polytope::drop_redundant_slots(const auto& keep) {
  for (int slot = 0; slot < slot_count; ++slot) {
    if (keep(slots[slot]) || is_facet(slot)) continue;
    for (int v = 0; v < vertex_count; ++v) erase(slots_at(v), slot);
  }
}

}  // namespace polyregions
