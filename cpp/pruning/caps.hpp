// Exact upper bounds on an output, from the sides that units keep.
#pragma once

#include <array>
#include <functional>
#include <map>

#include "pruning/enclosure.hpp"

namespace polyregions {

// On a plateau an output equals its bound, which no rounded bound can show. But there every unit that matters
// is off or saturated, and next to it such units can only lower the output. Interval arithmetic in rationals
// proves that, with no bound on the inputs. It runs in doubles first, to see whether it is worth its price.
//
// Each method bounds an output or its negative on a closed set. It gives null if it has no bound that is near
// or below `level`, or if the problem is not folded. A result lasts until the next call.
class Caps {
 public:
  explicit Caps(const Problem& problem);
  ~Caps();

  const Rational* on_domain(Objective objective, double level);
  // On the cell that the enclosure last took.
  const Rational* on_cell(Objective objective, double level, const Features& features,
                          const Enclosure& enclosure);
  // On the face of the path's region where these tests are zero.
  const Rational* on_face(Objective objective, double level, const Features& features,
                          std::span<const Test> tight = {});

 private:
  template <class T>
  class Intervals;
  using Knowledge = std::function<Sides(int stage, int feature)>;

  const Rational* find(Objective objective, double level, const Knowledge& knowledge);

  std::unique_ptr<Intervals<double>> guess_;
  std::unique_ptr<Intervals<Rational>> proof_;
  std::vector<std::array<int, 3>>
      facts_;  // the objective, and then each stage, feature and sides that were read
  std::map<std::vector<std::array<int, 3>>, std::optional<Rational>> proved_;  // by their facts
  size_t facts_kept_ = 0;
};

// Lets a shortcut that seldom succeeds be tried ever more rarely.
class Patience {
 public:
  bool tries(const auto& attempt) {
    if (waiting_ > 0) {
      --waiting_;
      return false;
    }
    const bool succeeds = attempt();
    credit_ = succeeds ? std::clamp(credit_ + kReward, kReward, kMostCredit) : credit_ - 1;
    waiting_ = credit_ < 0 ? -credit_ * kPauseForEachFailure : 0;
    return succeeds;
  }

 private:
  static constexpr int64_t kReward = 16, kMostCredit = 256, kPauseForEachFailure = 8;

  int64_t credit_ = kReward, waiting_ = 0;
};

}  // namespace polyregions
