// A branch's relaxation as a linear program in floats, for when gradient steps are not precise enough.
#pragma once

#include "branching/batch.hpp"
#include "branching/quest.hpp"
#include "simplex/float_simplex.hpp"

namespace polyregions {

// A vertex of a relaxation, by what is tight there. Nothing rests on its being right.
struct Corner {
  std::vector<double> point;
  std::vector<int> free;         // the coordinates that are at no side of the box
  std::vector<int> units, rows;  // whose features are zero, and those of the domain
  std::vector<int> conditions;   // that are least, as objectives
  std::vector<char> pattern;     // of the model's units
};

// Its variables are the coordinates, each open unit's output, and the least of the conditions. An output is
// at least 0 and its feature, and at most the chord of its range. Rows are added as they are violated.
class Relaxation {
 public:
  // `sides` has one for each unit of the plan. False if the simplex method gave up. It uses the batch, and
  // then leaves the best choices in its first lane. Without any seed, they are to show that the branch is
  // empty.
  bool solve(const Circuit& circuit, const Plan& plan, const Support& box, std::span<const float> sides,
             std::span<const Quest::Condition> conditions, Batch& batch);

  // The open unit whose chord adds most to the optimum, or -1 if none does.
  int loosest_unit() const;
  Corner corner(const Circuit& circuit, const Plan& plan) const;
  bool is_feasible() const { return is_feasible_; }

  double work = 0;  // as a Batch counts it

 private:
  struct Row {
    Doubles form;  // ends in its constant
    double scale;  // by which it was divided
    int id = -1;   // in the tableau, once it is there
  };
  struct Unit {
    int column = -1;             // of its output, over the upper end of its range, if it is open
    int below = -1, above = -1;  // its rows. One that is decided has only the first
    Doubles feature;
  };

  void find_forms(const Circuit& circuit, const Plan& plan, std::span<const int> variables, Batch& batch,
                  const std::function<Doubles&(size_t)>& form_of);
  int add_row(Doubles form);
  bool run();
  double value_of(const Doubles& form) const;
  double multiplier(int row) const {
    return rows_[row].id < 0 ? 0 : multipliers_[rows_[row].id] / rows_[row].scale;
  }
  bool is_tight(int row) const { return rows_[row].id >= 0 && is_nonbasic_[rows_[row].id]; }

  std::vector<float> sides_;
  std::vector<double> uppers_;
  std::vector<Unit> units_;
  std::vector<Row> rows_;
  std::vector<std::pair<int, int>> conditions_;  // each one's objective and row
  int inputs_ = 0, columns_ = 0;
  Tableau tableau_;
  FloatSimplex simplex_;
  bool is_feasible_ = false;
  Doubles point_, multipliers_;
  std::vector<char> is_nonbasic_;
  std::vector<Batched<double>> slopes_, outputs_;
};

}  // namespace polyregions
