// The nearest point at which another class wins, by branch and bound in a ball that shrinks.
// The model has classes, and no dropped coordinate. Points are in the chart.
#pragma once

#include "measures/ruler.hpp"
#include "search/walk.hpp"

namespace polyregions {

// Every neighbourhood of such a point holds a region of another class.
using ClassCrossing = MeasuredPoint;

struct Survey {
  State winner = 0;
  double clearance = 0;  // no other class wins within this distance
  std::optional<ClassCrossing> crossing;
};

// A first look, with no search: bounds on the whole domain, and gradient steps. `placement` is the centre as
// for find_region. Nothing is known if the walk is stopped.
Survey survey_boundary(Walk& walk, const Gauge& gauge, const std::vector<RationalVector>& placement);

// A crossing in the walk's tasks whose size is less than `known`. It is the nearest there, unless they have
// none within the radius. With no radius, it is the first that is found.
std::optional<ClassCrossing> find_crossing(Walk& walk, const Gauge& gauge, State winner,
                                           const std::optional<Rational>& radius,
                                           const std::optional<Rational>& known);

}  // namespace polyregions
