// Counts the regions of a sketch in doubles, in microseconds. It proves nothing, and only guides a search.
//
// It counts in a large simplex, where all cells of a generic network are simple polytopes. A corner of a cell
// holds the values of the current layer's features, so a cut only interpolates. If a corner is so near a wall
// that rounding could choose its side, the count is 0. So a search gains nothing from rounding errors.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "extremal/sketch.hpp"

namespace polyregions {

// The cells of a sketch without its very last feature. With that feature, there is a region for each part in
// which it loses at some corner, and for each cell in which it wins at some corner.
struct Backdrop {
  std::vector<double> points;  // for each distinct corner: the last layer's inputs, 1, and the value to beat
  std::vector<int> corners;    // of the parts, as numbers of points
  std::vector<int> parts;      // in which one other state of the last unit holds: where their corners end
  std::vector<int> cells;      // of all other units: where their parts end
};

class Guide {
 public:
  // The rows of each unit should have a norm near 1. Unless it is `thorough`, it never builds the corners
  // inside the last layer's cells, and so takes walls that meet there by coincidence for generic ones.
  int64_t count(const Sketch& sketch, bool thorough);
  // Returns false if that is unclear, or too large to keep.
  bool survey(const Sketch& sketch, Backdrop& backdrop);

 private:
  struct Corner {
    uint64_t walls;  // that it lies on, as many as there are inputs
    const double* values;
  };
  using Cell = std::span<const Corner>;
  struct Halves {
    Cell above, wall, below;
  };
  // The tops of the two stacks, on which all cells lie.
  struct Tops {
    Corner* corner;
    double* value;
  };
  struct Stage {
    int units, lanes;             // a corner has a lane for each feature, then a zero, and then any inputs
    std::vector<double> columns;  // the lanes for each input, and for the constant
  };

  int64_t run(const Sketch& sketch);
  int64_t enter(Cell cell, int layer, Tops tops);
  int64_t walk(Cell cell, int layer, int unit, Tops tops);
  int64_t count_on_sections(Cell cell, int unit, Tops tops);
  int64_t walls_less_ridges(Cell face, int unit, int first, int second, int rival, Tops tops);
  int64_t count_on_segment(const double* from, const double* to, int unit) const;
  void record(Cell cell, Tops tops);

  int lane(int layer, int unit, int state) const;
  Halves split(Cell cell, int layer, int unit, int state, int rival, Tops& tops) const;
  Cell where_wins(Cell cell, int layer, int unit, int state, int states, Tops& tops) const;
  void require_room(Tops tops, size_t corners, int lanes) const;

  static constexpr size_t kCorners = 1 << 18, kValues = 1 << 21;
  const std::unique_ptr<Corner[]> corners_{new Corner[kCorners]};
  const std::unique_ptr<double[]> values_{new double[kValues]};
  std::vector<Stage> stages_;
  int rank_ = 0, states_ = 0, last_ = 0, last_inputs_ = 0;
  bool on_sections_ = false;
  Backdrop* backdrop_ = nullptr;
  std::vector<int> recent_points_;  // by a hash
};

}  // namespace polyregions
