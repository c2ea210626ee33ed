#pragma once

#include "faces/faces.hpp"
#include "faces/star.hpp"
#include "search/replay.hpp"

namespace polyregions {

// Picks out the faces that lie in the decision boundary: those around which more than one class wins. The
// model's last stage must be the maximum over the classes, and a class is a state of that unit.
class Boundary {
 public:
  // Starts `faces` on a region. `faces` and `features` must last while the methods below are used.
  void start(Faces& faces, Features& features, Cells& cells, int codim);
  // Moves `faces` to the next one of that codimension in the boundary, if there is one.
  bool next();
  // The classes that win around that face, in increasing order.
  std::vector<State> winners() { return winners_around(size_t(-1)); }

 private:
  bool holds_face();
  std::vector<State> winners_around(size_t enough);

  Faces* faces_ = nullptr;
  Features* features_ = nullptr;
  int codim_ = 0;
  std::vector<Test> margins_;  // between the region's winner and each other class that can win anywhere
  std::vector<Cut> tight_;
  std::optional<Replay> replay_;
  std::optional<Star> star_;
};

}  // namespace polyregions
