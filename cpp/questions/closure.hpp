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
  Closure(TargetChecks& checks, CellKind kind);
  ~Closure();

  // These concern the closure of the region on top.
  bool is_met(Features& features, Cells& cells);
  // Describes the region's piece of one alternative's closure. Each form is nowhere negative on the region,
  // and so is zero on a face of its part. The piece is the union of those faces, none of which holds another.
  // For a winner, there is just the zero form.
  std::vector<IntegerVector> faces(size_t alternative, Features& features, Cells& cells);

 private:
  WinnerSearch& search(const Problem& problem);

  TargetChecks& checks_;
  const CellKind kind_;
  std::unique_ptr<WinnerSearch> search_;  // made at the first tie
};

// Whether a point of the closed domain lies in the closure. It is homogeneous, and in the chart's
// coordinates. The target may hold only conditions that are zero there.
bool is_in_closure(const Problem& problem, const Target& target, const RationalVector& point);

}  // namespace polyregions
