// The hull of the part of a cell that lies in a ball. Bounds on it say nothing about the rest of the cell.
#pragma once

#include "bounds/ball.hpp"
#include "bounds/refutation.hpp"
#include "pruning/program_hull.hpp"

namespace polyregions {

// As ProgramHull, but the multipliers come from a search for the point of the cell that is nearest to the
// centre. Their combination is bounded in two shares, one on the ball and one on the box.
class BallHull final : public ProgramHull {
 public:
  // While `is_thorough` is set, it searches much longer for a proof. The caller may change that flag and the
  // ball's radius before any `fit`.
  BallHull(const Model& model, Ball& ball, const bool& is_thorough);

  bool fit(Features& features, Cells& cells) override;
  Range range(const double* form) override;
  bool can_tighten() const override { return false; }
  double upper(const double* form, double enough) override;

 private:
  double take_share(double* slopes) override { return ball_.take_share(slopes, reach); }
  double upper_on_ball(const double* form, double sign);
  bool rows_miss_ball();
  bool guess_by_simplex();
  bool guess_by_ascent();

  Ball& ball_;
  const bool& is_thorough_;
  Tableau parts_;  // of each coordinate's step up and step down
  Refutation refutation_;
  Doubles scratch_, pull_, steps_;
  std::vector<double> at_centre_, curvatures_;
};

}  // namespace polyregions
