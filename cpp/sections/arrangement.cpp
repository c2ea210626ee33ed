#include "sections/arrangement.hpp"

#include <algorithm>

#include "arithmetic/elimination.hpp"

namespace polyregions {
namespace {

// A flat with no more regions than this, were it generic, is counted in one step of a few milliseconds.
// So what one step adds fits in a word.
constexpr double kLog2MostInWords = 18, kLog2MostInNumbers = 12;

// Beyond this, minors of large numbers are so long that linear programs do better.
constexpr int kHighestDimensionForNumbers = 20;

// A central arrangement is twice the affine one that the other hyperplanes make on a parallel to the first.
double log2_generic_regions(int rows, int dimension, bool central) {
  return central && rows > 0 ? 1 + log2_most_regions(rows - 1, dimension - 1)
                             : log2_most_regions(rows, dimension);
}

bool has_independent_rows(const Flat& flat) {
  return flat.rows <= flat.dimension && !first_suspect(flat.normals());
}

}  // namespace

bool Arrangement::describes(const Model& model) {
  const Stage& first = model.stages.front();
  return model.stages.size() == 2 && model.stages.back().kind == StageKind::linear &&
         (first.kind == StageKind::hinge || first.rank == 2) && model.domain.rows.empty() &&
         model.domain.count_bounds() == 0;
}

Arrangement::Arrangement(Features& features, Counted counted) : counted_(counted) {
  const Stage& stage = features.model().stages.front();
  std::vector<IntegerVector> forms;
  for (int unit = 0; unit < stage.units; ++unit) {
    const Test test = stage.kind == StageKind::hinge ? Test{0, unit} : Test{0, stage.feature(unit, 1), unit};
    const std::span<const Integer> form = features.exact().form(test);
    forms.emplace_back(form.begin(), form.end());
  }
  Node& space = node(0);
  eliminator_.start(std::move(forms), features.model().dimension(), space);
  if (counted == Counted::faces) space.next_unit = 0;
  has_bounded_ = counted == Counted::bounded_regions && rank_of(space.normals()) == space.dimension;
}

// One descent shows how long the numbers get, and whether hyperplanes coincide. The faces of generic ones
// with long numbers are better left to CellSections.
bool Arrangement::is_quicker(bool than_vertices) {
  if (counted_ == Counted::terms || has_independent_rows(node(0))) return true;
  const bool numbers_will_do = node(0).dimension <= kHighestDimensionForNumbers;
  if (numbers_will_do && counted_ != Counted::faces) return true;
  bool in_words = true, generic = true;
  for (int depth = 0;; ++depth) {
    const Node& flat = node(depth);
    in_words = in_words && flat.in_words;
    if (!in_words && !numbers_will_do) return false;
    if (flat.dimension < 2 || flat.rows < 2) return in_words || !generic || !than_vertices;
    Node& section = node(depth + 1);
    eliminator_.restrict(flat, flat.rows - 1, flat.rows - 1, section);
    generic = generic && section.rows == flat.rows - 1;
  }
}

Arrangement::Node& Arrangement::node(int depth) {
  if (depth == int(stack_.size())) [[unlikely]] {
    stack_.push_back(std::make_unique<Node>());
  }
  return *stack_[depth];
}

// A flat is reached once, by the first of its hyperplanes, then the first that is independent of it, and so
// on. Each is the lowest unit of its row, and they increase.
int Arrangement::first_further_row(const Node& flat) const {
  if (flat.next_unit < 0) return flat.rows;
  const std::span units(flat.units.data(), flat.rows);
  return int(std::ranges::lower_bound(units, flat.next_unit) - units.begin());
}

void Arrangement::list_children(std::vector<State>& children) const {
  const Node& top = *stack_[size_ - 1];
  children.assign(1, kItself);
  for (int row = 0; row < top.rows; ++row) children.push_back(section_on(top.units[row]));
  for (int row = first_further_row(top); row < top.rows; ++row) children.push_back(flat_on(top.units[row]));
}

int Arrangement::row_of(State child) const {
  const Node& top = *stack_[size_ - 1];
  const std::span units(top.units.data(), top.rows);
  const int unit = child - (child < flat_on(0) ? section_on(0) : flat_on(0));
  return int(std::ranges::lower_bound(units, unit) - units.begin());
}

double Arrangement::log2_regions_of(State child) const {
  const Node& top = *stack_[size_ - 1];
  if (child == kItself || top.dimension == 1) return 0;
  return log2_generic_regions(row_of(child), top.dimension - 1, top.is_central());
}

void Arrangement::restrict_to_flat(int depth, int row) {
  const Node& parent = node(depth);
  Node& flat = node(depth + 1);
  eliminator_.restrict(parent, row, parent.rows, flat);
  flat.codim = parent.codim + 1;
  flat.next_unit = parent.units[row] + 1;
}

void Arrangement::push(State child) {
  const Node& parent = node(size_ - 1);
  Node& next = node(size_);
  next.codim = parent.codim;
  next.next_unit = -1;
  if (child == kItself) {
    next.dimension = parent.dimension;
    next.columns = parent.columns;
    next.rows = 0;
  } else if (const int row = row_of(child); child == section_on(parent.units[row])) {
    eliminator_.restrict(parent, row, row, next);
  } else {
    restrict_to_flat(size_ - 1, row);
  }
  ++size_;
}

// The bounded regions are the same terms, with the sign of (-1)^dimension (Zaslavsky 1975, Theorem C).
bool Arrangement::count(Census& census, double log2_room) {
  const Node& top = node(size_ - 1);
  const double most = log2_generic_regions(top.rows, top.dimension, top.is_central());
  if (top.codim == 0 && top.rows > 0 && most > log2_room) return false;
  const bool has_further = first_further_row(top) < top.rows;
  const bool is_plain = top.rows < 2 || top.dimension == 1 || (top.columns == 2 && !has_further);
  const double effort = is_plain ? 0 : most + has_further * top.dimension;
  const bool is_quick = effort <= (top.in_words ? kLog2MostInWords : kLog2MostInNumbers);
  if (!is_quick && has_independent_rows(top)) {
    count_independent(census);
    return true;
  }
  if (!is_quick && (effort > kLog2MostInWords || has_further || !eliminator_.is_generic(top))) return false;
  terms_.assign(top.dimension + 1, 0);
  const uint64_t regions = (is_quick ? count_terms(size_ - 1) : count_generic_terms(top)).regions;
  if (counted_ == Counted::faces) {
    faces_.assign(census.faces.size(), 0);
    faces_[top.codim] = regions;
    count_further_faces(size_ - 1);
    for (size_t codim = 0; codim < faces_.size(); ++codim) census.faces[codim] += faces_[codim];
  }
  if (top.codim == 0) census.regions += regions;
  for (int dimension = 0; counted_ != Counted::faces && dimension <= top.dimension; ++dimension) {
    const long term = long(terms_[dimension]);
    if (has_bounded_) census.bounded += dimension % 2 ? -term : term;
    if (counted_ == Counted::terms) census.terms[stack_[0]->dimension - dimension] += terms_[dimension];
  }
  return true;
}

// Adds a term for each set of at most `most` among so many hyperplanes of a flat, and returns their number.
uint64_t Arrangement::add_generic_terms(int dimension, int rows, int most) {
  uint64_t total = 0, ways = 1;
  for (int k = 0; k <= most; ways = ways * (rows - k) / (k + 1), ++k) {
    terms_[dimension - k] += ways;
    total += ways;
  }
  return total;
}

Arrangement::Sum Arrangement::count_generic_terms(const Flat& flat) {
  const int central = flat.is_central(), rows = flat.rows - central, most = flat.dimension - central;
  const uint64_t regions = add_generic_terms(flat.dimension, rows, most);
  return {regions + (central ? add_generic_terms(most, rows, most) : 0), flat.rows <= flat.dimension};
}

Arrangement::Sum Arrangement::count_terms(int depth) {
  const Node& flat = *stack_[depth];
  const int rows = flat.rows;
  uint64_t* own = &terms_[flat.dimension];
  if (rows < 2 || flat.dimension == 1) {
    ++own[0];
    if (rows > 0) own[-1] += rows;
    return {uint64_t(1 + rows), rows < 2};
  }
  if (flat.columns == 2) {  // lines through the origin
    ++own[0], own[-1] += rows, own[-2] += rows - 1;
    return {uint64_t(2 * rows), rows == 2};
  }
  if (!flat.in_words && eliminator_.is_generic(flat)) return count_generic_terms(flat);
  Node& section = node(depth + 1);
  uint64_t regions = 0;
  for (int row = rows - 1; row > 0; --row) {
    eliminator_.restrict(flat, row, row, section);
    const Sum sum = count_terms(depth + 1);
    regions += sum.regions;
    // If the first row + 1 hyperplanes are independent, the flat and its sections on the earlier ones follow.
    if (sum.independent && section.rows == row)
      return {regions + add_generic_terms(flat.dimension, row, row), row == rows - 1};
  }
  ++own[0], ++own[-1];  // the flat, and its first hyperplane
  return {regions + 2, false};
}

void Arrangement::count_further_faces(int depth) {
  const Node& flat = *stack_[depth];
  if (flat.dimension == 1) {
    faces_[flat.codim + 1] += flat.rows - first_further_row(flat);
    return;
  }
  for (int row = first_further_row(flat); row < flat.rows; ++row) {
    restrict_to_flat(depth, row);
    faces_[flat.codim + 1] += count_terms(depth + 1).regions;
    count_further_faces(depth + 1);
  }
}

// Any k of n independent hyperplanes meet in a flat with 2^(n - k) regions, and the signed terms cancel.
void Arrangement::count_independent(Census& census) const {
  const Node& top = *stack_[size_ - 1];
  if (top.codim == 0) census.regions += Integer(Integer(1) << top.rows);
  if (counted_ != Counted::faces && counted_ != Counted::terms) return;
  const bool for_faces = counted_ == Counted::faces;
  const int further = for_faces ? top.rows - first_further_row(top) : top.rows;
  Integer ways = 1;
  for (int k = 0; k <= further; ways = ways * (further - k) / (k + 1), ++k) {
    if (for_faces) census.faces[top.codim + k] += Integer(ways << (top.rows - k));
    if (!for_faces) census.terms[stack_[0]->dimension - top.dimension + k] += ways;
  }
}

}  // namespace polyregions
