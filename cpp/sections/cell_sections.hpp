// Counts the parts into which units cut a cell with listed vertices, if they are in general position.
#pragma once

#include <memory>

#include "cells/vertex_cells.hpp"
#include "kernels/sections.hpp"
#include "sections/census.hpp"
#include "sections/walls.hpp"

namespace polyregions {

// The most hyperplanes that make no more than 2^log2_sections sections.
int most_section_tests(int dimension, double log2_sections);

// The units that may still cut a cell.
struct Cutters {
  const Watch& watch;
  const Word* open;
  std::span<const Contest> contests;  // empty if each of the open tests is a unit's only one
  int units;
};

// As CellSections::count, for the whole domain of a walk that lists no vertices. It also returns false where
// listing them would not pay.
bool count_in_domain(Features& features, const Cutters& cutters, Counted counted, Census& census);

// Maxima with three contenders or more are left to Walls, and all other units are hyperplanes.
//
// In general position, there is one part for each set of hyperplanes that meet inside the cell, the empty set
// included (Zaslavsky 1975). Each such set of j hyperplanes accounts for C(j, k) faces of codimension k.
class CellSections final : private SectionHelp {
 public:
  // With Counted::nothing, it serves only to recount sections for another CellSections.
  CellSections(Features& features, VertexCells& cells, Counted counted);
  ~CellSections();

  // Adds the parts of the top cell, or adds nothing and returns false.
  // The tests may be no more than most_section_tests allows.
  bool count(const Cutters& cutters, Census& census);

 private:
  using Facets = uint32_t;
  struct Room;

  void poll() override;
  bool recount(Word cuts, Word tests, uint64_t* flats) override;
  bool count_between(std::span<const Test> tight);

  bool list_facets(const Polytope& cell);
  const Facet& facet_at(int index) const;
  bool count_inside(Facets face);
  bool count_walls(Facets face);
  bool count_flats(Facets face);
  uint64_t total_flats() const;
  bool count_faces(Facets face, Facets further);

  Features& features_;
  VertexCells& cells_;
  const Counted counted_;
  const int dimension_;

  std::vector<int> chosen_;     // the open tests
  std::vector<int> slots_;      // of the cell, for each facet
  std::vector<Facets> facets_;  // for each vertex of the cell
  Facets used_ = 0, face_ = 0;  // by any vertex, and by all those of the face that is being counted
  std::vector<int> vertices_;   // of that face
  std::vector<uint64_t> flats_, inside_, faces_;  // by codimension: the first two in that face
  std::unique_ptr<Room> room_;

  std::unique_ptr<Walls> walls_;
  bool has_walls_ = false;
  Walls::Part part_;

  std::unique_ptr<CellSections> recounter_;
  uint64_t next_recount_ = 0;  // is worth its cost once so many flats have been found
};

}  // namespace polyregions
