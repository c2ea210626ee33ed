// Looks for good points by sampling and gradient steps, in plain floats. It proves nothing.
#pragma once

#include <functional>
#include <random>

#include "bounds/ball.hpp"
#include "bounds/rows.hpp"
#include "pruning/enclosure.hpp"
#include "search/locator.hpp"

namespace polyregions {

// A point of the closed domain in the model's coordinates, at which the network is evaluated exactly.
class ExactPoint {
 public:
  explicit ExactPoint(const Problem& problem) : problem_(problem) {}

  // False if it lies outside the domain.
  bool place(std::span<const double> point);
  Rational feature(int feature);  // of the last stage
  // The region at the point. Null on the domain's boundary, where that could lie outside.
  Features* region() const { return is_interior_ ? features_ : nullptr; }
  const IntegerVector& coordinates() const { return coordinates_; }

 private:
  const Problem& problem_;
  std::optional<Locator> locator_;
  Features* features_ = nullptr;
  IntegerVector coordinates_;
  bool is_interior_ = false;
};

class Climber {
 public:
  // What is to be made large, and the objective that it follows near the point.
  struct Score {
    double value = -kInfinity;
    Objective objective = {};
  };
  using Scorer = std::function<Score(const double* features)>;  // of the last stage

  Climber(const Model& model, const Path& seed);

  // These return the score at point(), or -infinity if they have found no point of the domain.
  // Climbs from the best of a few random points.
  double explore(const Scorer& scorer);
  double climb_from(std::span<const double> start, const Scorer& scorer);
  std::span<const double> point() const { return std::span(best_).first(model_.dimension()); }

  // Scores the Jacobian of some outputs, row by row on the chart. Gradients cannot lead to a steep region, so
  // this makes random moves from point(), which has the given score. With -infinity it starts afresh.
  using JacobianScorer = std::function<double(std::span<const double>)>;
  double wander(std::span<const int> outputs, const JacobianScorer& scorer, double score, int moves);

  // The distance from the ball's centre to point(), where the objective is positive and which is as near as
  // it could find. Infinity if it found none.
  double approach(Ball& ball, Objective objective);
  // The features of the last stage at a point of the box. Null outside the domain.
  const double* outputs_at(const Doubles& point);

  // Allows more evaluations of the network, and says whether any are left.
  void earn(double evaluations) { credit_ += evaluations; }
  bool has_credit() const { return credit_ > 0; }

 private:
  bool pass_forwards();
  Score evaluate(const Scorer& scorer);
  void find_gradient(Objective objective);
  double climb(Score score, const Scorer& scorer);

  const Model& model_;
  const int last_node_;
  FloatBox box_;
  std::vector<FloatRow> rows_;
  std::vector<Range> window_;  // where it samples each coordinate
  std::mt19937_64 random_;
  double credit_ = 0;

  Doubles trial_, best_, on_chart_, gradient_;
  std::vector<Doubles> values_, factors_;
  std::vector<State> states_;
};

}  // namespace polyregions
