#include "faces/boundary.hpp"

#include <algorithm>
#include <set>

namespace polyregions {

void Boundary::start(Faces& faces, Features& features, Cells& cells, int codim) {
  faces_ = &faces;
  features_ = &features;
  codim_ = codim;
  const Model& model = features.model();
  const State winner = features.states().back();
  const int scores = model.last_stage();
  margins_.clear();
  for (State rival = 0; rival < model.stages.back().rank; ++rival) {
    if (rival == winner) continue;
    const Test margin = winning_cut(model, scores, 0, winner, rival).test;
    // A class that always ties with the winner is a later one, and loses wherever that does.
    if (!features.is_always_zero(margin)) margins_.push_back(margin);
  }
  faces.start_among(features, cells, codim, margins_);
}

bool Boundary::next() {
  while (faces_->next()) {
    if (faces_->codim() == codim_ && holds_face()) return true;
  }
  return false;
}

// If a cut between two classes passes through the face, it crossed a convex cell that touches the face, so
// the winner loses just beyond it. Otherwise classes may still tie on the face, and we look at who wins in
// the regions around it.
bool Boundary::holds_face() {
  const int scores = features_->model().last_stage();
  faces_->list_tight(tight_);
  if (std::ranges::any_of(tight_, [&](const Cut& cut) { return cut.test.stage == scores; })) return true;
  return std::ranges::any_of(margins_, [&](const Test& margin) { return faces_->vanishes(margin); }) &&
         winners_around(2).size() > 1;
}

std::vector<State> Boundary::winners_around(size_t enough) {
  std::set<State> winners{features_->states().back()};
  if (codim_ == 1) {
    if (!replay_) replay_.emplace(features_->problem());
    replay_->enter(features_->states());
    winners.insert(replay_->cross(tight_[0]).states().back());
  } else {
    if (!star_) star_.emplace(features_->problem());
    star_->for_each_region(faces_->point(), [&](std::span<const State> states) {
      winners.insert(states.back());
      return winners.size() < enough;
    });
  }
  return {winners.begin(), winners.end()};
}

}  // namespace polyregions
