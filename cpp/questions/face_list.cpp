#include "questions/face_list.hpp"

#include <algorithm>

#include "cells/pattern_cuts.hpp"
#include "faces/selection.hpp"

namespace polyregions {
namespace {

std::vector<State> extended_pattern(const Features& features) {
  const Model& model = features.model();
  std::vector<State> pattern(model.pattern_size());
  model.write_pattern(features.states(), pattern);
  if (has_classes(model)) pattern.push_back(features.states().back());
  return pattern;
}

// An activation is a sum of hinges, and hinge j lies between its states j and j + 1.
std::pair<int, State> tie_of(const Model& model, const Cut& cut) {
  const auto [unit, state] = switch_of(model, cut);
  const auto start = std::ranges::upper_bound(model.pattern_starts, unit) - 1;
  return {int(start - model.pattern_starts.begin()), unit - *start + state};
}

ListedFace describe(const Features& features, Faces& faces) {
  ListedFace face;
  faces.list_tight(face.tight);
  all_cuts(features.model(), features.states(), [&](const Cut& cut) {
    if (std::ranges::count(face.tight, cut.test, &Cut::test) || faces.vanishes(cut.test)) {
      face.ties.push_back(tie_of(features.model(), cut));
    }
    return true;
  });
  return face;
}

class FaceLister final : public RunVisitor<std::vector<Owner>> {
 public:
  explicit FaceLister(int codim) : codim_(codim) {}

  void visit(Features& features, Cells& cells) override;

 private:
  const int codim_;
  AnyFaces faces_;
  Boundary boundary_;
};

void FaceLister::visit(Features& features, Cells& cells) {
  std::vector<ListedFace> listed;
  Faces& faces = faces_.suited_to(cells);
  for_each_selected(faces, boundary_, features, cells, codim_, [&] {
    listed.push_back(describe(features, faces));
    if (has_classes(features.model())) listed.back().winners = boundary_.winners();
  });
  if (listed.empty()) return;
  std::ranges::sort(listed, {}, &ListedFace::ties);
  current().push_back({extended_pattern(features), std::move(listed)});
}

}  // namespace

std::vector<Run<std::vector<Owner>>> list_faces(Walk& walk, int codim) {
  // The pieces of a decision boundary need few linear programs, so they do without vertices.
  if (codim > 1 || !has_classes(walk.model())) prefer_vertices(walk.options.cells, walk.model());
  return ordered_runs(walk.visit<FaceLister>(codim));
}

}  // namespace polyregions
