#pragma once

#include "cells/pattern_cuts.hpp"
#include "faces/boundary.hpp"
#include "faces/program_faces.hpp"
#include "faces/vertex_faces.hpp"

namespace polyregions {

// Picks the way to find faces that suits the kind of cell.
class AnyFaces {
 public:
  Faces& suited_to(Cells& cells) {
    if (cells.vertices()) return from_vertices_;
    return from_programs_;
  }

 private:
  VertexFaces from_vertices_;
  ProgramFaces from_programs_;
};

// Stops `faces` at each owned face of one codimension, and calls `action`. If the model has classes, it stops
// only at those in the decision boundary, and `boundary` stands at them too.
void for_each_selected(Faces& faces, Boundary& boundary, Features& features, Cells& cells, int codim,
                       const auto& action) {
  if (has_classes(features.model())) {
    for (boundary.start(faces, features, cells, codim); boundary.next();) action();
    return;
  }
  faces.start(features, cells, codim);
  do {
    if (faces.codim() == codim) action();
  } while (faces.next());
}

}  // namespace polyregions
