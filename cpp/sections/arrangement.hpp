// One layer on the whole space, as a tree of flats.
#pragma once

#include <memory>

#include "network/features.hpp"
#include "sections/census.hpp"
#include "sections/flat.hpp"

namespace polyregions {

// A flat has one region, and each hyperplane that crosses it adds as many as the earlier ones make on that
// hyperplane (Zaslavsky 1975). These terms are the flat's children, and the walk forks on them as it does on
// the states of a unit. For faces, each flat of the arrangement is a further child of one other.
// The same recursion, with each term kept at the dimension of its flat, gives the characteristic polynomial.
//
// This is a stack, like Cells. The bottom is the whole space, and all questions concern the top.
class Arrangement {
 public:
  // A child is named by a state that no unit of such a layer has. Saved tasks hold these numbers.
  static constexpr State kItself = 2;
  static State section_on(int unit) { return kItself + 1 + unit; }
  static State flat_on(int unit) { return (1 << 30) + unit; }  // after all regions, which a limit is on

  // Whether the model is one stage of hyperplanes on the whole space.
  static bool describes(const Model& model);

  Arrangement(Features& features, Counted counted);

  // Whether elimination promises to be quicker than cutting cells of this kind.
  bool is_quicker(bool than_vertices);

  void truncate(int size) { size_ = size; }
  void list_children(std::vector<State>& children) const;
  // A guess at the regions of a child, as a logarithm to base 2.
  double log2_regions_of(State child) const;
  void push(State child);
  // Adds all that is below the top flat, unless that would take long or might be more regions than
  // 2^log2_room. If it throws, it adds nothing.
  bool count(Census& census, double log2_room);

 private:
  struct Node : Flat {
    int codim = 0;       // of the faces that its regions stand for
    int next_unit = -1;  // the least unit that may make a flat_on child; -1 if it has none
  };

  struct Sum {
    uint64_t regions;
    bool independent;  // the hyperplanes are known to have independent normals
  };

  Node& node(int depth);
  int row_of(State child) const;
  int first_further_row(const Node& flat) const;
  void restrict_to_flat(int depth, int row);
  uint64_t add_generic_terms(int dimension, int rows, int most);
  Sum count_generic_terms(const Flat& flat);
  Sum count_terms(int depth);
  void count_further_faces(int depth);
  void count_independent(Census& census) const;

  const Counted counted_;
  Eliminator eliminator_;
  std::vector<std::unique_ptr<Node>> stack_;
  int size_ = 1;
  bool has_bounded_ = false;             // they are wanted, and no line is parallel to all the hyperplanes
  std::vector<uint64_t> faces_, terms_;  // of one step: by codimension, and by the dimension of their flats
};

}  // namespace polyregions
