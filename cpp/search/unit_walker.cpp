#include "search/unit_walker.hpp"

#include <algorithm>

#include "arithmetic/interrupt.hpp"
#include "sections/cell_sections.hpp"

namespace polyregions {
namespace {

// A batch of so many sections takes a few tenths of a second, or a few milliseconds. A fork above a batch
// multiplies its cost, since the parts have more vertices and fewer regions.
constexpr double kLog2LongBatch = 22, kLog2ShortBatch = 14;

}  // namespace

UnitWalker::UnitWalker(Features& features, Cells& cells, Visitor* visitor, Tally& tally, bool sections)
    : DepthFirstWalker(tally),
      features_(features),
      cells_(cells),
      visitor_(visitor),
      model_(features.model()),
      eager_(cells.eager()),
      stages_(int(model_.stages.size()) - (model_.stages.back().kind == StageKind::linear)),
      counted_(!sections ? Counted::nothing
               : visitor ? visitor->counted()
                         : Counted::regions) {
  tally_.entered.resize(stages_);
  if (counted_ == Counted::faces) tally_.faces.resize(model_.size());
  if (counted_ == Counted::terms) tally_.terms.resize(model_.size());
  if (counted_ != Counted::nothing && counted_ != Counted::terms)
    most_tests_ = most_section_tests(model_.dimension(), kLog2LongBatch);
  if (most_tests_ > 0 && cells.vertices())
    sections_ = std::make_unique<CellSections>(features, *cells.vertices(), counted_);
  for (const Stage& stage : model_.stages) {
    screened_.push_back(
        {std::vector<uint8_t>(stage.stride() / 8), std::vector<uint8_t>(stage.features() / 8)});
  }
}

UnitWalker::~UnitWalker() = default;

void UnitWalker::shorten_batches() {
  most_tests_ = std::min(most_tests_, most_section_tests(model_.dimension(), kLog2ShortBatch));
}

void UnitWalker::start(Path task) {
  if (visitor_) visitor_->begin(task);
  DepthFirstWalker::start(std::move(task));
}

void UnitWalker::step() {
  const bool is_own = !forks_.ahead();
  int first_entered = 0;
  forks_.step([&] { enter_root(); },
              [&](ForkStack::Fork& fork) {
                first_entered = parents_[forks_.depth() - 1]->position.stage + 1;
                if (enter_child(fork)) descend();
              });
  for (int stage = first_entered; is_own && stage <= here_.stage && stage < stages_; ++stage)
    ++tally_.entered[stage];
}

void UnitWalker::enter_root() {
  here_.stage = here_.lists = 0;
  cells_.truncate(1);
  if (stages_ == 0 || enter_stage()) descend();
}

// False if the child is empty, or if the visitor settles it.
bool UnitWalker::enter_child(ForkStack::Fork& fork) {
  const Parent& parent = *parents_[forks_.depth() - 1];
  here_ = parent.position;
  const int unit = fork.unit - model_.stages[here_.stage].first_unit;
  const State state = fork.children[fork.next];
  cells_.truncate(parent.cells + (!parent.is_split ? 0 : state == fork.children[0] ? 2 : 1));
  for (size_t i = 0; !parent.is_split && i < fork.children.size(); ++i) {
    if (fork.children[i] == state) continue;
    const Cut cut = winning_cut(model_, here_.stage, unit, state, fork.children[i]);
    const Side side = cells_.side(cut.test);
    if (side == Side::both) {
      cells_.clip(cut, here_.open.data());
    } else if (side != side_of(cut)) {
      return false;
    }
  }
  // Only unproved signs let a child be the whole cell. It then changes that cell, so it can have no sibling.
  POLYREGIONS_INVARIANT(!features_.certified() || cells_.size() > parent.cells);
  if (cells_.size() == parent.cells) fork.end = fork.next + 1;
  decide(unit, state);
  if (!visitor_ || forks_.ahead()) return true;
  const int open = count_members(here_.open.data(), int(here_.open.size()));
  const bool settled = open > 0 && visitor_->settles_part(here_.stage, open, features_, cells_);
  tally_.settled += settled;
  tally_.regions += settled;
  return !settled;
}

void UnitWalker::descend() {
  while (here_.stage < stages_) {
    const int index = next_fork();
    const bool only_counting = !needs_outputs();
    if (index >= 0) {
      // The last cut of all makes two regions, whatever their shapes.
      const bool last_cut = only_counting && candidates_.size() == 2 && !forks_.ahead() &&
                            has_one_member(here_.open.data(), int(here_.open.size()));
      if (!last_cut) return count_on_sections() ? void(++tally_.settled) : push_fork(index);
      ++tally_.regions;
    }
    if (only_counting) break;
    if (here_.stage + 1 < int(model_.stages.size())) features_.finish(here_.stage, here_.prefix);
    if (++here_.stage < stages_ && !enter_stage()) return;
  }
  if (forks_.ahead()) throw ForeignTask();
  if (visitor_) visitor_->visit(features_, cells_);
  ++tally_.regions;
}

Screening UnitWalker::screening(int stage) {
  return {features_.states(stage), screened_[stage].open.data(), screened_[stage].alive.data()};
}

// False if the visitor settles all that lies below.
bool UnitWalker::enter_stage() {
  if (visitor_ && !forks_.ahead() && visitor_->settles(here_.stage, features_, cells_)) {
    ++tally_.settled;
    ++tally_.regions;
    return false;
  }
  const Stage& stage = model_.stages[here_.stage];
  const Screening result = screening(here_.stage);
  if (stage.units > 1024 || here_.stage % 256 == 255) poll_interrupt();
  if (!cells_.screen(here_.stage, result)) {
    const bool has_choice = stage.kind == StageKind::hinge || stage.rank > 1;
    std::fill_n(result.states, stage.units, 0);
    std::ranges::fill(screened_[here_.stage].alive, 0xff);
    for (int first = 0; first < stage.units; first += 8) {
      result.open[first / 8] = has_choice ? 0xff >> std::max(0, first + 8 - stage.units) : 0;
    }
  }
  if (const auto twins = features_.twins(here_.stage); !twins.empty()) drop_twins(stage, twins, result);
  here_.prefix = needs_outputs() ? features_.begin(here_.stage, result.open) : Features::Prefix{};
  OpenUnits& list = new_list();
  list.list(model_, here_.stage, result, eager_);
  watch(list);
  return true;
}

OpenUnits& UnitWalker::new_list() {
  if (here_.lists == int(lists_.size())) lists_.push_back(std::make_unique<OpenUnits>());
  return *lists_[here_.lists++];
}

void UnitWalker::watch(const OpenUnits& list) {
  here_.open.resize(list.comparison_words());
  fill_set(here_.open.data(), int(list.comparisons.size()));
  if (!list.comparisons.empty()) cells_.watch(list);
}

void UnitWalker::decide(int unit, State state) {
  POLYREGIONS_INVARIANT(state >= 0 && state < std::max(model_.stages[here_.stage].rank, 2));
  if (needs_outputs()) {
    features_.decide(here_.stage, unit, state, here_.prefix);
  } else {
    features_.states(here_.stage)[unit] = state;
  }
}

void UnitWalker::resolve(const OpenUnits& list, const Word* wanted) {
  const size_t words = here_.open.size();
  cells_.classify(wanted, room(positive_, words), room(both_, words));
  list.resolve(wanted, positive_.data(), both_.data(), here_.open.data(),
               [&](int unit, State state) { decide(unit, state); });
}

// Decides units until it meets one with several states in the cell. Returns that unit's first open comparison
// and leaves its states in candidates_, or returns -1 at the end of the stage.
int UnitWalker::next_fork() {
  const int words = int(here_.open.size());
  if (words == 0) return -1;
  const OpenUnits& list = *lists_[here_.lists - 1];
  Word* open = here_.open.data();
  if (eager_ && !list.too_many_pairs) {
    resolve(list, open);
    if (words > 2 && 8 * count_members(open, words) < int(list.comparisons.size())) {
      OpenUnits& narrower = new_list();
      narrower.narrow(list, open);
      watch(narrower);
      return next_fork();
    }
  }
  for (int index; (index = first_member(open, words)) >= 0;) {
    if (list.too_many_pairs) {
      if (compare_features(list.comparisons[index].unit)) return index;
      erase(open, index);
      continue;
    }
    if (!eager_) {
      poll_interrupt();
      wanted_.assign(words, 0);
      insert(wanted_.data(), index);
      resolve(list, wanted_.data());
      if (!contains(open, index)) continue;
    }
    list.candidates(index, open, candidates_);
    return index;
  }
  return -1;
}

// Decides a maximum with too many pairs if one feature wins on the whole cell. Otherwise lists the
// candidates.
bool UnitWalker::compare_features(int unit) {
  const Stage& stage = model_.stages[here_.stage];
  const auto beats = [&](State winner, State rival) {
    const Cut cut = winning_cut(model_, here_.stage, unit, winner, rival);
    return cells_.side(cut.test) == side_of(cut);
  };
  poll_interrupt();
  candidates_.clear();
  for (State k = 0; k < stage.rank; ++k) {
    if (!is_alive(screening(here_.stage), stage.feature(unit, k))) continue;
    if (candidates_.empty() || !beats(candidates_.back(), k)) candidates_.push_back(k);
  }
  // A feature that wins everywhere beat all later ones, so it is the last.
  const State last = candidates_.back();
  std::erase_if(candidates_, [&](State k) { return k != last && beats(last, k); });
  if (candidates_.size() == 1) decide(unit, last);
  return candidates_.size() > 1;
}

// In the last stage, counts the parts of the top cell if that can be done at once.
bool UnitWalker::count_on_sections() {
  if (here_.stage + 1 < stages_ || forks_.ahead() || most_tests_ == 0) return false;
  const OpenUnits& list = *lists_[here_.lists - 1];
  const Word* open = here_.open.data();
  const Stage& stage = model_.stages[here_.stage];
  int tests = count_members(open, int(here_.open.size())), pairs = tests;  // the second bounds the regions
  contests_.clear();
  if (stage.rank > 2) {
    if (!list.list_contests(stage, open, screening(here_.stage), contests_)) return false;
    tests = pairs = 0;
    for (const Contest& contest : contests_) {
      const int rivals = std::popcount(contest.features) - 1;
      tests += rivals;
      pairs += rivals * (rivals + 1) / 2;
    }
    if (tests == int(contests_.size()) && !list.too_many_pairs) contests_.clear();
  }
  const int units = contests_.empty() ? tests : int(contests_.size());
  if (tests > most_tests_ || units > kMostSectionUnits ||
      (log2_room_ < pairs && log2_room_ < log2_most_regions(pairs, model_.dimension()))) {
    return false;
  }
  const Cutters cutters{list, open, contests_, units};
  if (sections_) return sections_->count(cutters, tally_);
  return cells_.size() == 1 && count_in_domain(features_, cutters, counted_, tally_);
}

void UnitWalker::push_fork(int index) {
  const int depth = forks_.depth();
  if (depth == int(parents_.size())) parents_.push_back(std::make_unique<Parent>());
  Parent& parent = *parents_[depth];
  const Stage& stage = model_.stages[here_.stage];
  const OpenUnits& list = *lists_[here_.lists - 1];
  const auto& run = list.comparisons[index];
  // Units are met in one order, which is what makes paths compare in the order of the walk.
  POLYREGIONS_INVARIANT(depth == 0 || parents_[depth - 1]->position.stage < here_.stage ||
                        turn_of(stage, forks_.top().unit - stage.first_unit) < turn_of(stage, run.unit));
  POLYREGIONS_INVARIANT(candidates_.size() >= 2);
  for (int i = index; i < run.last; ++i) erase(here_.open.data(), i);
  features_.share(here_.stage, here_.prefix, parent.storage);
  parent.position = here_;
  parent.cells = cells_.size();
  parent.is_split = !list.too_many_pairs && candidates_.size() == 2;
  if (parent.is_split) cells_.split(index, here_.open.data());
  POLYREGIONS_INVARIANT(cells_.size() == parent.cells + 2 * parent.is_split);
  const Decision* wanted = forks_.ahead();
  if (wanted && (wanted->state < 0 || wanted->state >= std::max(stage.rank, 2))) throw ForeignTask();
  forks_.push(stage.first_unit + run.unit, candidates_);
}

}  // namespace polyregions
