// The features of a very deep network in plain doubles, from those on a path nearby.
#pragma once

#include "network/precision.hpp"

namespace polyregions {

// Error bounds lose bits at every stage, so that a deep path needs many limbs. But the walk's next paths
// differ from one that it has finished, the *anchor*, in few units: their *flips*. With the anchor's states
// the network is linear, so exactly
//   features = the anchor's features + the sum over earlier flips of response * (output - output in the
//   anchor's state),
// where a unit's *response* is what 1 added to its output does to later features, with the anchor's states.
// A response takes many limbs once, and serves all paths. Bounds then lose bits at flips, not at stages.
class NearbyForms {
 public:
  // Whether the stages up to the `last` are dense, and each reads the one before.
  static bool suits(const Model& model, int last);

  NearbyForms(const Model& model, const Kernels& kernels, const PrecisionPlan& plan, int last);

  // The features of all stages should be as accurate as doubles can be.
  void anchor(const FloatForms& forms, const State* states);
  // Whether the features of this stage of the path came from the anchor, or are the anchor's.
  bool follows(int stage) const { return levels_[stage].flips >= 0; }
  // Writes the features of stage + 1, unless the path is far from the anchor, or that would cost more than
  // the `credit`. That counts coefficients of a stage that are computed with many limbs.
  bool write_next(int stage, FloatForms& forms, const State* states, double& credit);

 private:
  struct Level {
    Doubles anchored;            // a FormTable, with the errors of a sum's start
    Doubles responses;           // a row for each unit that has one
    std::vector<double> errors;  // of each row's entries
    int flips = -1;              // before this stage, if it follows the anchor
  };

  int find_response(int stage, int unit);
  void note_flip(int stage, int unit, State state, const FormTable& features, int response);

  const Model& model_;
  const Kernels& kernels_;
  const PrecisionPlan& plan_;
  const int last_, size_, most_responses_;
  const RunningSumError error_;

  std::vector<State> states_;  // the anchor's
  std::vector<Level> levels_;
  FloatForms linear_;
  MemoryMeter memory_{"the forms of the network's units"};
  std::vector<int> response_of_;  // for each unit, or -1
  int responses_ = 0;

  std::vector<int> flips_;          // their responses, along the path
  Doubles changes_;                 // for each response, as Outputs: the change of its unit's output
  std::vector<double> magnitudes_;  // and a bound on the 1-norm of that
};

}  // namespace polyregions
