#include "network/running_sum.hpp"

#include <cmath>

namespace polyregions {

int RunningSum::node_after(const Model& model, int stage) {
  const int outputs = model.first_node(stage + 1);
  if (outputs == int(model.nodes.size()) || model.nodes[outputs].stage != stage) return Node::kNone;
  for (const int reader : model.nodes[outputs].readers) {
    const Node& node = model.nodes[reader];
    const bool starts_earlier = node.addend == Node::kNone || model.nodes[node.addend].depth <= stage;
    if (node.weights && node.weights->kind() == Operator::Kind::dense && starts_earlier) return reader;
  }
  return Node::kNone;
}

RunningSum::RunningSum(const Model& model, int node, FloatForms& forms, const Kernels& kernels,
                       bool certified)
    : node_(node),
      sum_(model.nodes[node]),
      stage_(model.stages[sum_.depth - 1]),
      forms_(forms),
      kernels_(kernels),
      certified_(certified),
      has_fixed_start_(sum_.addend == Node::kNone),
      size_(model.size()),
      error_(stage_.units),
      weights_(sum_.weights->weights().rounded()),
      slopes_{} {
  for (const State state : {0, 1}) {
    if (stage_.kind == StageKind::hinge) slopes_[state] = stage_.slopes[state].rounded();
  }
}

void RunningSum::write_start() {
  const size_t size = size_, width = sum_.width;
  if (sum_.addend != Node::kNone) {
    start_.assign(forms_.table(sum_.addend).entries, forms_.table(sum_.addend).entries + (size + 1) * width);
  } else {
    start_.assign((size + 1) * width, 0);
    if (sum_.biases) std::copy_n(sum_.biases->rounded(), width, &start_[(size - 1) * width]);
  }
  const bool has_faint_weight = sum_.weights->weights().has_faint_entry();
  for (size_t j = 0; j < width; ++j) {
    double magnitude = 0, &error = start_[size * width + j];
    for (size_t c = 0; c < size; ++c) magnitude += std::abs(start_[c * width + j]);
    error = error_.of_start(error, magnitude, has_faint_weight);
  }
}

RunningSum::Prefix RunningSum::begin(const State* states, const uint8_t* open) {
  const FormTable features = forms_.table(stage_.node);
  if (live_.empty()) [[unlikely]] {
    require_memory(8.0 * (size_ + 1) * (double(stage_.stride()) + sum_.width),
                   "the forms of the network's units");
    outputs_.resize(size_t(size_ + 1) * stage_.stride());
    features_ = features.entries;
    // Without proofs no error is kept, so every form must count as not zero.
    double* table = forms_.overwrite(node_);
    if (!certified_) std::fill_n(table + size_t(size_) * sum_.width, sum_.width, 1.0);
    write_start();
    live_.resize(stage_.stride() + 1);
  } else if (!has_fixed_start_) {
    write_start();
  }
  const Outputs job{features,        stage_.units,   states, {slopes_[0], slopes_[1]},
                    error_.roundoff, outputs_.data()};
  return {start_.data(), 0, kernels_.emit(job, open, live_.data())};
}

void RunningSum::decide(int unit, State state, Prefix& prefix) {
  const double slope = slopes_[0] ? slopes_[state][unit] : 1;
  if (slope == 0) return;
  const size_t size = size_, width = stage_.features(), stride = stage_.stride();
  const double* feature = features_ + stage_.chosen(unit, state);
  const double error = feature[size * width];
  if (certified_ && error == 0) return;
  double* output = outputs_.data() + unit;
  double magnitude = 0;
  for (size_t c = 0; c < size; ++c) {
    output[c * stride] = slope * feature[c * width];
    magnitude += std::abs(feature[c * width]);
  }
  output[size * stride] = error_.of_unit(slope, error, magnitude);
  live_[prefix.decided++] = unit;
}

void RunningSum::add_waiting(const Prefix& prefix, double* to) {
  kernels_.accumulate({{outputs_.data(), size_, stage_.stride()},
                       live_.data() + prefix.summed,
                       prefix.decided - prefix.summed,
                       weights_,
                       sum_.width,
                       prefix.sum,
                       to});
}

void RunningSum::share(Prefix& prefix, Doubles& storage) {
  const int worth_a_table = std::max(3, size_ / 8);  // in high dimension, tables fill memory
  if (prefix.decided - prefix.summed < worth_a_table) return;
  add_waiting(prefix, room(storage, start_.size()));
  prefix = {storage.data(), prefix.decided, prefix.decided};
}

void RunningSum::finish(const Prefix& prefix) { add_waiting(prefix, forms_.overwrite(node_)); }

}  // namespace polyregions
