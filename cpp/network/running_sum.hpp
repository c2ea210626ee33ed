#pragma once

#include "network/float_forms.hpp"

namespace polyregions {

// The walk's quick way through a dense layer, in doubles. A unit's share of the next sum is added when the
// unit is decided, once for all the cells below.
class RunningSum {
 public:
  // The sum over some of the stage's decided units.
  struct Prefix {
    const double* sum = nullptr;
    int summed = 0;  // of the `decided` units whose output is not zero
    int decided = 0;
  };

  // The node that can be summed so from the outputs of a stage, or Node::kNone.
  static int node_after(const Model& model, int stage);

  RunningSum(const Model& model, int node, FloatForms& forms, const Kernels& kernels, bool certified);

  int node() const { return node_; }

  // All units but the `open` ones count as decided.
  Prefix begin(const State* states, const uint8_t* open);
  void decide(int unit, State state, Prefix& prefix);
  void share(Prefix& prefix, Doubles& storage);
  void finish(const Prefix& prefix);

 private:
  void write_start();
  void add_waiting(const Prefix& prefix, double* to);

  const int node_;
  const Node& sum_;
  const Stage& stage_;
  FloatForms& forms_;
  const Kernels& kernels_;
  const bool certified_, has_fixed_start_;
  const int size_;
  const RunningSumError error_;
  const double *weights_, *slopes_[2];
  const double* features_ = nullptr;
  Doubles start_, outputs_;
  std::vector<int> live_;  // decided units whose output is not zero
};

}  // namespace polyregions
