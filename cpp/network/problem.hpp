#pragma once

#include <any>
#include <mutex>

#include "network/exact_forms.hpp"
#include "network/folding.hpp"

namespace polyregions {

// What all the threads of a search share.
struct Problem {
  Problem(const Network& network, const Chart& chart, const ModelOptions& options,
          Folding folding = Folding::none)
      : folded(folding == Folding::none ? std::nullopt : std::optional(fold(network, chart, folding))),
        model(make_model(folded ? folded->network : network, chart, options)),
        scales(model) {}

  const std::optional<Folded> folded;  // if there is one, the model is of its network
  const Model model;
  const IntegerScales scales;

  // What a question keeps from one slice of its search to the next. It saves work, and changes no answer.
  mutable std::any notes;
  mutable std::mutex notes_mutex;
};

}  // namespace polyregions
