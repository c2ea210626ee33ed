#include "questions/closure.hpp"

#include <map>
#include <numeric>

#include "arithmetic/interrupt.hpp"
#include "cells/cell_program.hpp"
#include "cells/pattern_cuts.hpp"
#include "cells/vertex_cells.hpp"
#include "faces/star.hpp"
#include "regions/outputs.hpp"

namespace polyregions {
namespace {

// What earlier searches found out about one alternative. With no biases, all regions tie at the origin, and
// without this each would search through all the others.
struct WinnerNote {
  std::vector<State> latest_winner;
  bool has_no_winner = false;
};

void with_note(const Problem& problem, size_t alternative, const std::function<void(WinnerNote&)>& action) {
  using Notes = std::map<size_t, WinnerNote>;
  const std::lock_guard lock(problem.notes_mutex);
  if (!problem.notes.has_value()) problem.notes = Notes();
  action(std::any_cast<Notes&>(problem.notes)[alternative]);
}

// A point of the region's closure lies in the closure of another region just if each unit attains the other's
// state there too. So we sum the margins by which the units miss those states. That form is zero just on the
// face that the two regions share.
IntegerVector gap_to(Features& region, std::span<const State> other) {
  IntegerVector gap(region.model().size());
  all_cuts(region.model(), region.states(), [&](const Cut& cut) {
    if (const auto [unit, state] = switch_of(region.model(), cut); other[unit] == state)
      std::ranges::transform(gap, oriented_form(region.exact(), cut), gap.begin(), std::plus<Integer>());
    return true;
  });
  return gap;
}

Inequalities face_where_zero(Inequalities part, IntegerVector gap) {
  negate(gap);
  part.rows.push_back(std::move(gap));
  return part;
}

bool has_no_point(const Inequalities& polyhedron) {
  return maximize(IntegerVector(polyhedron.dimension()), polyhedron).status == ProgramStatus::infeasible;
}

// For a polyhedron that is not empty, and a form that is nowhere negative on it.
bool is_zero_on(const Inequalities& polyhedron, const IntegerVector& gap) {
  const Optimum widest = maximize(gap, polyhedron);
  return widest.status == ProgramStatus::optimal && widest.value == 0;
}

}  // namespace

// A second walk, which enters only the cells that touch a tied region.
class WinnerSearch final : private Visitor {
 public:
  WinnerSearch(const Problem& problem, const Target& target, CellKind kind)
      : checks_(target),
        features_(problem, true),
        cells_(make_cells(features_, kind)),
        walker_(features_, *cells_, this, tally_) {}

  // As Closure::faces. Unless it `wants_all`, it ends at the first.
  std::vector<IntegerVector> faces(size_t alternative, Features& tied, Cells& tied_cells, bool wants_all);

 private:
  bool settles(int, Features&, Cells&) override { return is_passed_over(); }
  bool settles_part(int, int, Features&, Cells&) override { return is_passed_over(); }
  void visit(Features&, Cells&) override;

  bool is_passed_over();
  bool may_share_a_vertex(VertexCells& tied_cells);
  bool add_face(std::span<const State> winner);
  bool is_done() const { return !wants_all_ && !faces_.empty(); }

  TargetChecks checks_;
  Features features_;
  const std::unique_ptr<Cells> cells_;
  Tally tally_;
  UnitWalker walker_;
  std::vector<Cut> cuts_;
  std::vector<int> shared_;

  // Of the present search.
  size_t alternative_ = 0;
  Features* tied_ = nullptr;
  Cells* tied_cells_ = nullptr;
  Inequalities part_;
  std::vector<IntegerVector> faces_;
  bool wants_all_ = false, may_have_winner_ = false;
};

std::vector<IntegerVector> WinnerSearch::faces(size_t alternative, Features& tied, Cells& tied_cells,
                                               bool wants_all) {
  const Problem& problem = tied.problem();
  WinnerNote note;
  with_note(problem, alternative, [&](const WinnerNote& kept) { note = kept; });
  if (note.has_no_winner) return {};
  alternative_ = alternative;
  tied_ = &tied;
  tied_cells_ = &tied_cells;
  wants_all_ = wants_all;
  may_have_winner_ = false;
  faces_.clear();
  part_ = closure_of(tied, tied_cells);
  for (const Condition& condition : checks_.target()[alternative])
    part_.rows.push_back(exact_output(tied, condition.output));

  if (!note.latest_winner.empty()) add_face(note.latest_winner);
  for (walker_.start({}); !is_done() && walker_.busy(); walker_.step()) poll_interrupt();
  if (!may_have_winner_) with_note(problem, alternative, [](WinnerNote& kept) { kept.has_no_winner = true; });
  return std::move(faces_);
}

// Whether the top cell can be skipped: it misses the tied region's part, or meets it only in a face that we
// have already.
bool WinnerSearch::is_passed_over() {
  cells_->list_cuts(cuts_);
  VertexCells* listed = tied_cells_->vertices();
  bool passes = listed && !may_share_a_vertex(*listed);
  if (!passes && (!listed || !faces_.empty())) {
    Inequalities common = part_;
    for (const Cut& cut : cuts_) common.rows.push_back(oriented_form(features_.exact(), cut));
    passes = has_no_point(common) ||
             std::ranges::any_of(faces_, [&](const IntegerVector& gap) { return is_zero_on(common, gap); });
  }
  may_have_winner_ |= passes;
  return passes;
}

// The network is continuous, so where two cells meet, a test has the same value by the forms of either. If
// the tied region lies on the far side of a cut, they meet only on its face where that test is zero.
bool WinnerSearch::may_share_a_vertex(VertexCells& tied_cells) {
  const Polytope& cell = tied_cells.polytope();
  shared_.resize(cell.vertex_count);
  std::iota(shared_.begin(), shared_.end(), 0);
  std::erase_if(shared_, [&](int vertex) { return cell.is_ray(vertex); });
  for (const Cut& cut : cuts_) {
    if (const Side side = tied_cells.side(cut.test); side == Side::both || side == side_of(cut)) continue;
    std::erase_if(shared_,
                  [&](int vertex) { return tied_cells.geometry().sign(cut.test, cell, vertex) != 0; });
  }
  return !shared_.empty();
}

void WinnerSearch::visit(Features& features, Cells& cells) {
  if (!checks_.wins(alternative_, features, cells) || !add_face(features.states())) return;
  with_note(features.problem(), alternative_, [&](WinnerNote& kept) {
    kept.latest_winner.assign(features.states().begin(), features.states().end());
  });
}

bool WinnerSearch::add_face(std::span<const State> winner) {
  may_have_winner_ = true;
  IntegerVector gap = gap_to(*tied_, winner);
  const Inequalities face = face_where_zero(part_, gap);
  const auto holds_it = [&](const IntegerVector& known) { return is_zero_on(face, known); };
  if (has_no_point(face) || std::ranges::any_of(faces_, holds_it)) return false;
  std::erase_if(faces_,
                [&](const IntegerVector& known) { return is_zero_on(face_where_zero(part_, known), gap); });
  faces_.push_back(std::move(gap));
  return true;
}

Closure::Closure(TargetChecks& checks, CellKind kind) : checks_(checks), kind_(kind) {}
Closure::~Closure() = default;

WinnerSearch& Closure::search(const Problem& problem) {
  if (!search_) search_ = std::make_unique<WinnerSearch>(problem, checks_.target(), kind_);
  return *search_;
}

bool Closure::is_met(Features& features, Cells& cells) {
  for (size_t alternative = 0; alternative < checks_.target().size(); ++alternative) {
    const Contact contact = checks_.contact(alternative, features, cells);
    if (contact == Contact::none) continue;
    if (contact == Contact::won ||
        !search(features.problem()).faces(alternative, features, cells, false).empty())
      return true;
  }
  return false;
}

std::vector<IntegerVector> Closure::faces(size_t alternative, Features& features, Cells& cells) {
  const Contact contact = checks_.contact(alternative, features, cells);
  if (contact == Contact::none) return {};
  if (contact == Contact::won) return {IntegerVector(features.model().size())};
  return search(features.problem()).faces(alternative, features, cells, true);
}

// The conditions are linear on each cone from the point, so if they hold anywhere in it, they do so nearby.
bool is_in_closure(const Problem& problem, const Target& target, const RationalVector& point) {
  check_target(problem.model, target);

  Star star(problem);
  TargetChecks checks(target);
  bool is_met = false;
  star.for_each_region(problem.model.coordinates.point_from_chart(point), [&](std::span<const State>) {
    is_met = checks.is_met(star.features(), star.cone());
    return !is_met;
  });
  return is_met;
}

}  // namespace polyregions
