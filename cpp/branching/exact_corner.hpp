// The exact point and the exact multipliers of a relaxation's optimal corner.
#pragma once

#include "branching/exact_passes.hpp"
#include "branching/relaxation.hpp"

namespace polyregions {

// Where floats guessed the corner rightly and no chord is tight, the point attains the bound of the choices.
// So this settles a branch whose optimum is the best of all, or touches a target. Either may be of no use.
struct ExactCorner {
  ExactCorner(const Model& model, const Domain& box, std::span<const Objective> objectives,
              const Corner& corner);

  IntegerVector point;   // homogeneous
  ExactChoices choices;  // whose objectives are the corner's conditions in turn, with factors that sum to 1
};

// The nearest point of the domain's box, in which a coordinate that is about at a side is exactly there.
RationalVector point_in_box(const Domain& domain, std::span<const double> point, double share);

}  // namespace polyregions
