#include "extremal/sketch.hpp"

#include <cmath>
#include <numeric>

namespace polyregions {

double make_unit_length(std::span<double> vector) {
  const double norm = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
  const double shrink = norm > 0 ? 1 / norm : 1;
  for (double& x : vector) x *= shrink;
  return norm;
}

void Sketch::normalise() {
  for (int l = 0; l < depth(); ++l) {
    const bool is_last = l + 1 == depth();
    for (int unit = 0; unit < layers[l].units; ++unit) {
      const std::span<double> rows = rows_of(l, unit);
      if (is_last && rank > 1) {  // only the differences of its features matter
        const int columns = layers[l].columns();
        for (int k = rank - 1; k >= 0; --k)
          for (int j = 0; j < columns; ++j) rows[k * columns + j] -= rows[j];
      }
      const double norm = make_unit_length(rows);
      if (is_last) continue;
      for (int f = 0; f < layers[l + 1].units * rank; ++f) layers[l + 1].row(f)[unit] *= norm;
    }
  }
}

void Sketch::put_last(int feature) {
  Layer& layer = layers.back();
  const auto swap_rows = [&](int a, int b) {
    for (int j = 0; j < layer.columns(); ++j) std::swap(layer.row(a)[j], layer.row(b)[j]);
  };
  const int first = feature / rank * rank;
  swap_rows(feature, first + rank - 1);
  for (int k = 0; k < rank; ++k) swap_rows(first + k, layer.features() - rank + k);
}

}  // namespace polyregions
