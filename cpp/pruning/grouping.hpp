// Bounds the norm of the Jacobian on a cell, by the norms of products of layers.
#pragma once

#include <random>

#include "bounds/jacobians.hpp"
#include "pruning/enclosure.hpp"

namespace polyregions {

// On a chain of ReLU layers whose units are all open, this is at most the mean, over all ways to group the
// layers, of the product of the groups' norms (Combettes and Pesquet 2020). Each unit that is fixed on the
// cell leaves the sum, and on a region the bound is the norm itself.
class Grouping {
 public:
  Grouping(std::vector<int> outputs, Norm norm) : outputs_(std::move(outputs)), norm_(norm) {}

  // For the top cell, on which the features of `stage` are known. Without its enclosure, only the cell's own
  // cuts fix units. Infinite for a network that is too large. In the 2-norm, it tunes the units' stretches
  // for as long as that promises to reach the goal.
  double bound(int stage, Features& features, Cells& cells, const Enclosure* enclosure,
               double goal = kInfinity);

 private:
  double pass_forwards(int stage, Features& features, const Enclosure* enclosure);
  void list_choices(const Model& model, int node, const Enclosure* enclosure);
  void tune();

  const std::vector<int> outputs_;
  const Norm norm_;
  std::vector<JacobianSet> sets_;  // by node
  std::vector<Cut> cuts_;
  std::vector<std::vector<JacobianSet::Choice>> choices_;  // by unit
  std::vector<int> scratch_;

  std::vector<double> stretches_;           // by unit of the model; kept from cell to cell
  std::vector<JacobianSet::Stack> stacks_;  // of the last pass: its stages, and then the outputs
  std::vector<int> owners_;                 // the unit of each column, or -1
  int tunings_ = 0;
  std::minstd_rand random_;
};

}  // namespace polyregions
