#pragma once

#include "pruning/enclosure.hpp"

namespace polyregions {

// When a cell enters a stage, an enclosure gives an affine bound on each output. If that does not settle the
// cell, it still holds on every part that the stage cuts from the cell, and often settles such a part for far
// less than a new enclosure costs. This keeps one bound for each stage and output. It serves only bounded
// cells with vertices.
class InheritedBounds {
 public:
  // Keeps the bound that the enclosure last found. Its cell must be the one that entered the stage.
  void keep(int stage, int output, const Enclosure& enclosure, const Features& features);

  // Takes the top cell, which lies in the one that last entered the stage. False if no bound applies.
  bool take(int stage, Features& features, Cells& cells);
  // True is a proof that the output is negative on that closed cell.
  bool is_negative(int output);

 private:
  struct Kept {
    uint64_t version = ~uint64_t{0};  // of the stage's features, which names the cell that entered
    Enclosure::AffineBound bound;
  };
  struct Level {
    uint64_t version = ~uint64_t{0};  // of the latest
    std::vector<Kept> outputs;
  };

  std::vector<Level> levels_;
  const Level* taken_ = nullptr;
  VertexHull hull_;
};

}  // namespace polyregions
