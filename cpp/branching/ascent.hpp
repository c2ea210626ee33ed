// Looks for the points that a quest wants, sixteen at a time, and has the best of them checked exactly.
#pragma once

#include <random>

#include "branching/batch.hpp"
#include "branching/quest.hpp"

namespace polyregions {

// Checks a homogeneous point, and hands it to the quest for each of the alternatives that it meets.
void offer_point(const Model& model, Quest& quest, std::span<const int> alternatives,
                 const IntegerVector& point);

// Each step goes part of the way to the point at which the network's present linear piece is greatest (Frank
// and Wolfe 1956), so it serves a box and a ball alike.
class Ascent {
 public:
  // The circuit holds on the whole domain, and the plan is that of its objectives.
  Ascent(const Model& model, Quest& quest, const Circuit& circuit, const Plan& plan, uint64_t seed);

  // Lane k pursues alternatives[k % their number]. It starts at the inputs of another batch, or at random.
  void climb(std::span<const int> alternatives, Batch* start, int steps);
  double work() const { return batch_.work; }

 private:
  void evaluate();
  bool offer_best();
  bool come_nearer(const Ball& ball, int lane);

  const Model& model_;
  Quest& quest_;
  const Circuit& circuit_;
  const Plan& plan_;
  Batch batch_;
  std::mt19937_64 random_;
  std::array<int, kBatch> pursued_;
  std::vector<Batched<float>> points_, best_points_;
  Batched<float> scores_, best_scores_;  // the least condition; minus infinity outside the domain
  std::vector<float> refused_;  // for each alternative, the best score that an exact check turned down
};

}  // namespace polyregions
