// The features of each stage, pulled back to the input along the walk's current path.
#pragma once

#include "network/nearby_forms.hpp"
#include "network/problem.hpp"
#include "network/running_sum.hpp"
#include "network/twins.hpp"

namespace polyregions {

// Each feature is always known in doubles with an error bound. On demand it is known more accurately, and
// exactly; both are kept while the path stays in the same cell of the stage before.
class Features {
 public:
  // What the walk carries through a stage, and what a fork keeps for its children.
  using Prefix = RunningSum::Prefix;

  // Without `certified`, the error bounds are not kept.
  Features(const Problem& problem, bool certified);
  Features(const Features&) = delete;

  const Problem& problem() const { return problem_; }
  const Model& model() const { return problem_.model; }
  const Kernels& kernels() const { return kernels_; }
  bool certified() const { return certified_; }

  std::span<const State> states() const { return {states_.data(), size_t(model().units())}; }
  State* states(int stage) { return states_.data() + model().stages[stage].first_unit; }

  // The stage must be on the current path, as for everything below.
  FormTable table(int stage) const { return forms_.table(model().stages[stage].node); }
  // Writes the test's Model::size() coefficients, and returns a bound on the 1-norm of their error.
  // A bound of zero means that the test is identically zero.
  double load(const Test& test, double* form) const;
  // Recomputes the stage's table to nearly full double accuracy. False if that was already done.
  bool sharpen(int stage);
  ExactForms& exact() { return exact_; }
  // The same as exact().form(test), but read from the doubles where the weights have few digits.
  std::span<const Integer> exact_form(const Test& test);
  // The forms of any node that is no deeper than the path.
  LimbTable node_table(int node);
  // One bit for each feature of a maximum that is known to repeat an earlier one, and so never wins. Empty if
  // none is.
  std::span<const uint8_t> twins(int stage) const { return levels_[stage].twins; }
  // Whether the network's weights alone show this, for every path. The first is for two features of a
  // maximum.
  bool is_always_zero(const Test& test) const;
  bool are_multiples(const Test& a, const Test& b) const;
  // Changes whenever the stage's features may.
  uint64_t version(int stage) const { return levels_[stage].entries; }

  // The walk's steps through a stage. After `begin`, all units but the `open` ones count as decided.
  Prefix begin(int stage, const uint8_t* open);
  void decide(int stage, int unit, State state, Prefix& prefix);
  void share(int stage, Prefix& prefix, Doubles& storage);  // worth calling before the path forks
  void finish(int stage, const Prefix& prefix);             // puts stage + 1 on the path

 private:
  struct Level {
    int first_node = 0, last_node = 0;  // of this depth
    std::optional<RunningSum> running;  // towards the next stage
    bool is_sharp = false;
    bool is_nearby =
        false;  // its features are doubles from NearbyForms, too short for the plan to go on from
    uint64_t entries = 0, next_check = 0, check_interval = 0;
    mutable std::vector<uint8_t> twins;
  };

  bool compute(int stage, double accuracy, int limbs, bool only_raising);
  void raise_accuracy(int stage, double accuracy);
  void check_accuracy(int stage);
  void update_others(int stage, int written);
  bool write_nearby(int stage);
  void anchor_if_worthwhile();

  const Problem& problem_;
  const Kernels& kernels_;
  const bool certified_;
  std::vector<State> states_;
  FloatForms forms_;
  ExactForms exact_;
  PrecisionPlan plan_;
  mutable Twins twins_;
  std::vector<Level> levels_;
  std::optional<NearbyForms> nearby_;
  double credit_ = 0;  // as NearbyForms counts it
  std::vector<double> form_;
  IntegerVector rounded_form_;
};

}  // namespace polyregions
