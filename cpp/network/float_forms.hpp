// The forms of every node along a path, in floats of as many limbs as are asked for, with proved errors.
#pragma once

#include "bounds/forms.hpp"
#include "network/convolver.hpp"
#include "network/exact_forms.hpp"

namespace polyregions {

// A node remembers which of the forms that it reads have changed, and computes only those that depend on
// them. Its FormTable never moves. An interrupted update leaves the node with one limb, in which each form is
// either as it was or up to date. The next update then computes all of it again.
class FloatForms {
 public:
  // The `linear` part leaves out biases and the input. Its forms are single numbers.
  enum class Part { whole, linear };

  // `states` has an entry for each unit of the model, and must outlive this object.
  FloatForms(const Model& model, const Kernels& kernels, const State* states, Part part = Part::whole);

  // The nodes that it reads must be up to date. Returns whether anything was computed.
  bool update(int node, int limbs);
  // Replaces a node's forms, which are up to date, by the exact ones rounded to as many limbs.
  void round_from_exact(int node, ExactForms& exact, const Integer& scale);
  // Room for the caller to write a node's new FormTable.
  double* overwrite(int node);
  // For the linear part: makes one form of the node 1, and all others zero, up to the end of this node.
  void start_from_one(int node, int form);

  FormTable table(int node) const { return {levels_[node].leading.data(), size_, model_.nodes[node].width}; }
  LimbTable limb_table(int node);
  int limbs(int node) const { return levels_[node].limbs; }
  // About how many leading bits of the forms are proved; NaN if they do not say. This guides effort alone.
  double accuracy(int node) const;

 private:
  struct Level {
    Doubles leading, trailing;
    int limbs = 1;
    bool is_prepared = false;
    bool is_stale = true;  // all of it, whatever the changes say
    Changes in_source, in_addend, own;
    std::vector<State> states;  // for the outputs of a stage, those that they are for
    std::unique_ptr<Convolver> convolver;
  };

  void find_changes(const Node& node, Level& level);
  void find_changed_outputs(const Stage& stage, Level& level);
  void tell_readers(int node, const Changes& changes);
  void allocate(int node, int limbs);

  Summation summation(const Node& node, const LimbTable& result, int strips);
  void write_coordinates(const Node& node, const LimbTable& result);
  void write_outputs(const Node& node, const Level& level, const LimbTable& result);
  void scale_outputs(const Node& node, const Level& level, const LimbTable& result);
  void sum_dense(const Node& node, const LimbTable& result);
  void sum_sparse(const Node& node, const Changes& changes, const LimbTable& result);
  void count_products(size_t products);

  const Model& model_;
  const Kernels& kernels_;
  const State* states_;
  const bool has_biases_;
  const int size_;
  std::vector<Level> levels_;
  MemoryMeter memory_{"the forms of the network's units"};
  Doubles scratch_, terms_;
  std::vector<int> indices_;
  size_t products_ = 0;
};

}  // namespace polyregions
