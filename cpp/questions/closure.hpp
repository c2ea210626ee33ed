// A preimage is the closure of the points that meet its target, which may have strict conditions.
//
// Take one alternative, and call a region's *part* the points of its closure at which no condition is
// negative. A region *wins* if the alternative holds somewhere in its part. The part is convex, so it is then
// the closure of those points, and the whole set is the union of the winners' parts. Any other region with a
// part is *tied*: some strict condition is zero all over it. Its piece of the set is the faces that it shares
// with winners.
#pragma once

#include "questions/target.hpp"

namespace polyregions {

class WinnerSearch;

// Each thread has its own. A problem must only ever be asked about one target, since it keeps notes on that.
class Closure {
 public:
  Closure(TargetTests& tests, CellKind kind);
  ~Closure();

  // These concern the closure of the region on top.
  bool is_met(Features& features, Cells& cells);
  // Forms that are nowhere negative on the region. Its piece of the alternative's closure is where any one is
  // zero in its part, and none of those faces holds another. For a winner, there is just the zero form.
  std::vector<IntegerVector> faces(size_t alternative, Features& features, Cells& cells);

 private:
  WinnerSearch& search(const Problem& problem);

  TargetTests& tests_;
  const CellKind kind_;
  std::unique_ptr<WinnerSearch> search_;  // made at the first tie
};

// Whether a point of the closed domain lies in the closure. It is homogeneous, and in the chart's
// coordinates. The target may hold only conditions that are zero there.
bool is_in_closure(const Problem& problem, const Target& target, const RationalVector& point);

}  // namespace polyregions
