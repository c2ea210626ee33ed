// Whether some rows are all positive at one point of a BoxImage, by column generation
// (Dantzig and Wolfe 1960).
#pragma once

#include "bounds/box_image.hpp"

namespace polyregions {

// The program keeps a few points of the image, and seeks the weighted sum of them that meets all rows with
// the least total weight. If that weight is below 1, the sum is a point of the image, and so a witness.
// Otherwise the program's multipliers combine the rows into one direction. The farthest point of the image in
// that direction either refutes the rows, or is added to the points. As in SimplexCells, the simplex method
// only guesses, and each verdict is proved from the rows.
//
// Assigning to a program reuses its memory.
class ImageProgram {
 public:
  enum class Verdict { interior, empty, unknown };
  using Rows = std::span<const ImageRow* const>;

  // With no rows. Its first points surround the origin, and stay for good.
  void reset(const BoxImage& image);
  void add_row(const ImageRow& row);
  // `rows` are those that were added, in order. `calls` gains those made to BoxImage::farthest.
  // Rows may be added afterwards only if the verdict is `interior`, which also sets the witness.
  Verdict solve(const BoxImage& image, Rows rows, ImageVector& witness, int& calls);

 private:
  // Row 0 of the tableau is the total weight. Variables are the points' weights, and then the rows.
  int height() const { return int(values_.size()); }
  double* entries(int row) { return &entries_[size_t(row) * columns_]; }
  double* coordinates(int axis) { return &points_[size_t(axis) * columns_]; }

  void pivot(int row, int column);
  int most_violated() const;
  int cheapest_repair(int row);
  int first_to_vanish(int column);
  bool minimize();
  Combination combine(Rows rows, int row, ImageVector& slopes);
  bool find_witness(Rows rows, ImageVector& witness);
  bool add_point(Rows rows, const ImageVector& point);

  int dimension_ = 0, columns_ = 0;
  Doubles points_;  // one for each column, axis by axis
  Doubles entries_;
  std::vector<double> values_;  // of the basic variables; the others are zero
  std::vector<int> basic_, nonbasic_;
};

}  // namespace polyregions
