// Counts the parts into which maxima of any rank cut a simple polytope, if they are in general position.
#pragma once

#include <memory>

#include "cells/geometry.hpp"
#include "kernels/walls.hpp"

namespace polyregions {

// A maximum, and a set of its features that holds all those that win somewhere in the cell.
struct Contest {
  int unit;
  Word features;
};

// The closed regions that hold a point number the product, over the units, of the features that tie for the
// maximum there. And m = 1 + the sum of (-1)^|T| over the subsets T, of two or more, of m things. Summing
// that over all points by the Euler characteristic, which is 1 for a polytope, gives the regions R(P, U) of
// the units U in P:
//   R(P, U + u) = R(P, U) + the sum over T of (-1)^|T| R(the part of P where all of T attain u's maximum, U).
// Those parts are u's walls, if T is a pair, and their faces. The rule counts every pattern whose closed
// region is not empty. But no cut is made through a vertex, so all such regions have interior.
class Walls {
 public:
  // Simple, and known by the facets that each vertex lies on. Arrays may be longer than the count.
  struct Part {
    int count = 0;
    std::vector<int> vertices;  // ids in the Geometry
    std::vector<Word> facets;

    void reserve(int most) { room(vertices, most), room(facets, most); }
    // For the face in which some facets meet.
    void add_if_on(Word face, int vertex, Word its_facets) {
      vertices[count] = vertex;
      facets[count] = its_facets & ~face;
      count += (its_facets & face) == face;
    }
  };

  Walls(Features& features, Geometry& geometry);

  // There are at most kMostSectionUnits.
  void load(int stage, std::span<const Contest> contests);
  // The facets of the parts to come are numbered as these constraints of the Geometry are given, in
  // increasing order. Walls' facets get later numbers than all these, even in a part that lacks some.
  void set_facet(int facet, int constraint) {
    constraints_[facet] = constraint;
    given_facets_ = facet + 1;
  }
  // The part is where the facets of `face` meet. Writes the numbers of faces inside it, by codimension. False
  // if general position is not proved.
  bool count(const Part& part, Word face, uint64_t* faces);

 private:
  struct Level {
    WallScreening screening;
    Doubles values;
    Part wall;
    Part face;  // of a wall, at least two levels up
    std::vector<int64_t> faces;
  };

  bool count(const Part& part, int dimension, Word units, int used_facets);
  bool count_in_plane(const Part& part, int dimension);
  bool count_wall(const Part& part, int dimension, int unit, int i, int j, int used_facets);
  bool count_faces_of_wall(int dimension, const Part& larger, Word face, Word further, int used_facets);
  void add_section(int dimension, int codim);

  bool tighten(const Part& part);
  void hold(Word facets);
  int constraint_for(int unit, int winner, int rival);
  void sort_vertices(const Part& part, const auto& is_above);
  void add_crossings(int constraint, Word facet, Part& to);

  Features& features_;
  Geometry& geometry_;
  const Kernels& kernels_;
  const int size_;

  int stage_ = 0;
  Word units_ = 0;
  Maxima maxima_{};
  Doubles forms_;
  std::vector<int> features_of_;  // for each unit and place among its contenders, the feature of the stage
  std::vector<int> pairs_;  // for each unit and two such places, a constraint, or -1 if none is made yet
  int constraints_[64];     // for each facet
  int given_facets_ = 0;

  std::vector<int> held_;  // the constraints that all of the current part lies on
  int first_own_vertex_ = 0;
  VertexSolver solver_;

  std::unique_ptr<Level[]> levels_;  // one for each dimension
  Part above_, below_;
  std::vector<int> edges_;
  std::vector<Crossing> crossings_;
  std::vector<double> form_;
};

}  // namespace polyregions
