// The walk: depth first through the tree whose forks are units and whose leaves are regions.
//
// Signs are exact, so that tree depends on the model alone, and not on the kind of cell or the machine.
#pragma once

#include "search/open_units.hpp"
#include "search/walker.hpp"

namespace polyregions {

class CellSections;

// What a question collects from regions. Each thread has its own.
class Visitor {
 public:
  virtual ~Visitor() = default;
  // The regions until the next call are consecutive in the walk's order, and start at `task`.
  virtual void begin(const Path& /*task*/) {}
  // The top cell is a region, and every stage is on the path. A visit that throws is made again when the
  // search resumes, so it must record nothing before its last call that can be interrupted.
  virtual void visit(Features& features, Cells& cells) = 0;
  // The top cell enters a stage: its features are on the path, and none of its units is decided yet. If this
  // returns true, the walk leaves out all the regions in the cell, and counts them as one. It is not asked
  // on the way down to a task, nor for a linear last stage. It must leave the stack of cells as it was, and
  // is interrupted as `visit` is.
  virtual bool settles(int /*stage*/, Features&, Cells&) { return false; }
  // The same for each part that a fork leaves, while so many of the stage's tests may still cut it.
  virtual bool settles_part(int /*stage*/, int /*open*/, Features&, Cells&) { return false; }
  // If the visitor collects only a count, the walk may add whole subtrees to its Tally and not visit them.
  virtual Counted counted() const { return Counted::nothing; }
};

class UnitWalker final : public DepthFirstWalker {
 public:
  // With no visitor, it only counts, and skips all that a count does not need.
  // Without `sections`, it forks down to the last region, which only tests have use for.
  UnitWalker(Features& features, Cells& cells, Visitor* visitor, Tally& tally, bool sections = true);
  ~UnitWalker();

  void start(Path task) override;
  void step() override;

  Counted counted() const { return counted_; }
  bool has_sections() const { return sections_ != nullptr; }
  // For sampling, where a step should be quick even if the whole walk is then slower.
  void shorten_batches();

 private:
  // Where the walk stands within a stage.
  struct Position {
    int stage = 0;
    int lists = 0;  // in use; the last is the current one
    Features::Prefix prefix;
    std::vector<Word> open;
  };

  // What the children of a fork start from.
  struct Parent {
    Position position;  // but for the unit's own decision
    int cells;          // the size of the stack, with the forking cell on top
    bool is_split;      // both children's cells are on the stack already
    Doubles storage;
  };

  struct Screened {
    std::vector<uint8_t> open, alive;
  };

  bool needs_outputs() const { return visitor_ || here_.stage + 1 < stages_; }
  void enter_root();
  bool enter_child(ForkStack::Fork& fork);
  void descend();
  bool enter_stage();
  OpenUnits& new_list();
  void watch(const OpenUnits& list);
  int next_fork();
  void resolve(const OpenUnits& list, const Word* wanted);
  bool compare_features(int unit);
  bool count_on_sections();
  void push_fork(int index);
  void decide(int unit, State state);
  Screening screening(int stage);

  Features& features_;
  Cells& cells_;
  Visitor* const visitor_;
  const Model& model_;
  const bool eager_;
  const int stages_;  // that are walked: all but a linear last one

  const Counted counted_;
  std::unique_ptr<CellSections> sections_;
  int most_tests_ = 0;  // in a batch on sections. A maximum counts as one less than its contenders

  std::vector<std::unique_ptr<Parent>> parents_;  // one for each fork
  Position here_;
  std::vector<std::unique_ptr<OpenUnits>> lists_;
  std::vector<Screened> screened_;

  std::vector<Word> wanted_, positive_, both_;
  std::vector<State> candidates_;
  std::vector<Contest> contests_;
};

}  // namespace polyregions
