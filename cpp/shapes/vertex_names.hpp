// Names for vertices, on which all the cells around one agree.
//
// A name says which states each unit attains at the vertex, ties included, which sign each wall of the target
// has, and which of the domain's constraints hold with equality. The points with one name form a relatively
// open polyhedron, on which all these tests are affine. For a vertex, that is the vertex alone. So two
// vertices have one name just when they are one point, however many constraints meet there.
#pragma once

#include "cells/vertex_cells.hpp"
#include "shapes/numbering.hpp"

namespace polyregions {

// A name has two bits or more for each unit, and neighbours differ in few. So names are kept as trees of
// blocks, which they share.
class VertexNames {
 public:
  // All names have one length. This one is used up.
  Index add(Indices& name);
  // Returns the number here of each of the other's names.
  Indices absorb(const VertexNames& other);
  Index size() const { return levels_.empty() ? 0 : levels_.back().size(); }

 private:
  std::vector<Numbering> levels_;
};

// Finds the names of a cell's vertices.
class VertexNamer {
 public:
  // Takes the top cell, in which every stage is decided. Only these of its vertices will be asked about.
  void start(Features& features, VertexCells& cells, std::span<const int> vertices);
  void write_name(int vertex, std::span<const int8_t> wall_signs, Indices& name);

 private:
  // Where the test is zero, the unit attains the state that has this bit too.
  struct Tie {
    Test test;
    size_t bit;
  };

  void add_hinges(int index, const Stage& stage, const State* states, const double* errors);
  void add_maxima(int index, const Model& model, const State* states, const double* errors);

  VertexCells* cells_ = nullptr;
  Indices of_cell_;        // the bits of the cell's own states
  std::vector<Tie> ties_;  // all that a quick look does not rule out
  std::vector<int> ids_;
  std::vector<State> states_;
  std::vector<uint8_t> open_, alive_;
};

}  // namespace polyregions
