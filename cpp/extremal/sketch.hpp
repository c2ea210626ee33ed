// A small dense network in doubles, as the search for many regions moves it.
#pragma once

#include <span>
#include <vector>

namespace polyregions {

// Scales it to norm 1 unless it is zero, and returns the norm that it had.
double make_unit_length(std::span<double> vector);

struct Sketch {
  struct Layer {
    int inputs, units;
    std::vector<double> rows;  // for each feature, unit by unit: its weights, then its bias

    int columns() const { return inputs + 1; }
    int features() const { return int(rows.size()) / columns(); }
    double* row(int feature) { return &rows[feature * columns()]; }
    const double* row(int feature) const { return &rows[feature * columns()]; }
  };

  int rank = 1;  // the features of a unit. With one it is a ReLU, and with more their maximum
  std::vector<Layer> layers;

  int depth() const { return int(layers.size()); }
  int states() const { return rank == 1 ? 2 : rank; }
  std::span<double> rows_of(int layer, int unit) {
    return {layers[layer].row(unit * rank), size_t(rank * layers[layer].columns())};
  }

  // Scales each unit to norm 1. The next layer makes up for that, so no region changes.
  void normalise();
  // Renumbers the last layer, so that this feature comes last.
  void put_last(int feature);
};

}  // namespace polyregions
