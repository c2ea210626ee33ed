#pragma once

#include <any>
#include <mutex>

#include "network/exact_forms.hpp"

namespace polyregions {

// What all the threads of a search share.
struct Problem {
  Problem(const Network& network, const Chart& chart, const ModelOptions& options)
      : model(make_model(network, chart, options)), scales(model) {}

  const Model model;
  const IntegerScales scales;

  // What a question keeps from one slice of its search to the next. It saves work, and changes no answer.
  mutable std::any notes;
  mutable std::mutex notes_mutex;
};

}  // namespace polyregions
