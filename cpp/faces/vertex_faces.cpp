#include "faces/vertex_faces.hpp"

#include <algorithm>

#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

int count_shared(const Word* a, const Word* b, int words) {
  int count = 0;
  for (int w = 0; w < words; ++w) count += std::popcount(a[w] & b[w]);
  return count;
}

}  // namespace

void VertexFaces::look_at(Features& features, Cells& cells) {
  VertexCells& source = *cells.vertices();
  features_ = &features;
  cell_ = &source.polytope();
  geometry_ = &source.geometry();
}

void VertexFaces::start(Features& features, Cells& cells, int most) {
  look_at(features, cells);
  const Polytope& cell = *cell_;
  most_ = std::min(most, features.model().dimension());
  const size_t vertex_words = vertex_words_ = words_for(cell.vertex_count);
  const size_t slot_words = slot_words_ = cell.words();

  candidates_.clear();
  Word *rising = room(rising_, slot_words), *on_slot = room(on_slot_, cell.slot_count * vertex_words);
  std::fill_n(rising, slot_words, 0);
  cell.for_each_used_slot([&](int slot) {
    if (!rises(*geometry_, cell.slots[slot])) return;
    insert(rising, slot);
    candidates_.push_back(slot);
    for (int first = 0; first < cell.vertex_count; first += 64) {
      const Word* incidence = cell.slots_at(first) + (slot >> 6);
      Word members = 0;
      for (int v = 0, count = std::min(64, cell.vertex_count - first); v < count; ++v) {
        members |= (incidence[v * slot_words] >> (slot & 63) & 1) << v;
      }
      on_slot[slot * vertex_words + first / 64] = members;
    }
  });

  depth_ = 0;
  room(steps_, most_ + 1)[0] = {0, 0};
  fill_set(room(vertex_sets_, (most_ + 1) * vertex_words), cell.vertex_count);
  std::fill_n(room(slot_sets_, (most_ + 1) * slot_words), slot_words, 0);
}

// Lists vertices such that each face of codimension 1 to `most` holds one of them.
void VertexFaces::choose_probes(int most) {
  const bool few_will_do = most == 1 && cell_->words() == 1;
  probes_.clear();
  Word covered = 0;
  for (int v = 0; v < cell_->vertex_count; ++v) {
    if (few_will_do && !(*cell_->slots_at(v) & ~covered)) continue;
    covered |= *cell_->slots_at(v);
    probes_.push_back(geometry_->record(cell_->vertices[v]));
  }
}

// Whether floats leave open that the test is zero at some probe.
bool VertexFaces::may_touch(const Test& test) {
  const int size = features_->model().size();
  double* form = room(form_, size);
  const double error = features_->load(test, form);
  double magnitude = 0;
  for (int c = 0; c < size; ++c) magnitude += std::abs(form[c]);
  const ValueErrorBound bound(magnitude, error, size);
  for (const double* vertex : probes_) {
    double value = 0;
    for (int c = 0; c < size; ++c) value += form[c] * vertex[kCoordinates + c];
    if (!(std::abs(value) > bound.at(vertex[kRadius]))) return true;
  }
  return false;
}

void VertexFaces::start_among(Features& features, Cells& cells, int most, std::span<const Test> tests) {
  look_at(features, cells);
  choose_probes(most);
  depth_ = -1;
  if (std::ranges::any_of(tests, [&](const Test& test) { return may_touch(test); }))
    start(features, cells, most);
}

bool VertexFaces::next() {
  if (vertex_words_ > 1) poll_interrupt();
  for (; depth_ >= 0; --depth_) {
    Step& step = steps_[depth_];
    while (step.codim < most_ && step.next < candidates_.size()) {
      const int slot = candidates_[step.next++];
      const Word *before = vertices_at(depth_), *on = on_slot(slot);
      Word *after = vertices_at(depth_ + 1), any = 0;
      for (int w = 0; w < vertex_words_; ++w) any |= after[w] = before[w] & on[w];
      if (!any || !close(slot)) continue;
      const int codim = step.codim + (cell_->simple ? 1 : codim_gained());
      if (codim > most_) continue;
      steps_[++depth_] = {codim, step.next};
      return true;
    }
  }
  return false;
}

// Writes the slots of the face one step deeper. Returns false if the cell does not own that face, or if
// another order of slots leads to it first.
bool VertexFaces::close(int slot) {
  const Word* before = slots_at(depth_);
  Word* after = slots_at(depth_ + 1);
  if (cell_->simple) {
    for (int w = 0; w < slot_words_; ++w) after[w] = before[w] | (w == slot >> 6 ? bit_of(slot) : 0);
    return true;
  }
  if (contains(before, slot)) return false;
  for (int w = 0; w < slot_words_; ++w) {
    after[w] = ~Word{0};
    for_each_member(vertices_at(depth_ + 1), vertex_words_,
                    [&](int v) { after[w] &= cell_->slots_at(v)[w]; });
    const Word lower = w < slot >> 6 ? ~Word{0} : w == slot >> 6 ? bit_of(slot) - 1 : 0;
    if (after[w] & ~before[w] & (lower | ~rising_[w])) return false;
  }
  return true;
}

// Descends from the current face to the one a step deeper, always to the largest proper subface, which is a
// facet.
int VertexFaces::codim_gained() {
  Word* between = room(between_, vertex_words_);
  std::copy_n(vertices_at(depth_), vertex_words_, between);
  for (int gained = 0;; ++gained) {
    const int size = count_members(between, vertex_words_);
    int best = -1, best_size = 0;
    for_each_member(slots_at(depth_ + 1), slot_words_, [&](int slot) {
      const int shared = count_shared(between, on_slot(slot), vertex_words_);
      if (shared < size && shared > best_size) std::tie(best, best_size) = std::pair(slot, shared);
    });
    if (best < 0) return gained;
    for (int w = 0; w < vertex_words_; ++w) between[w] &= on_slot(best)[w];
  }
}

void VertexFaces::list_tight(std::vector<Cut>& cuts) const {
  cuts.clear();
  for_each_member(slots_at(depth_), slot_words_, [&](int slot) {
    const auto [constraint, positive] = cell_->slots[slot];
    cuts.push_back({geometry_->test_of(constraint), positive});
  });
}

// The test keeps one sign, so it is constant along the cell's lines, and only the vertices matter. Proving a
// zero is slow, so we first let floats look for a vertex at which it is not zero.
bool VertexFaces::vanishes(const Test& test) {
  const size_t size = features_->model().size();
  const double error = features_->load(test, room(form_, size));
  bool zero = true;
  for_each_member(vertices_at(depth_), vertex_words_, [&](int v) {
    const double* vertex = geometry_->record(cell_->vertices[v]);
    zero = zero && evaluate({form_.data(), size}, error, vertex).sign == ProvedSign::unknown;
  });
  for_each_member(vertices_at(depth_), vertex_words_,
                  [&](int v) { zero = zero && geometry_->sign(test, *cell_, v) == 0; });
  return zero;
}

IntegerVector VertexFaces::point() {
  IntegerVector sum;
  for (const int v : vertices()) {
    const IntegerVector& vertex = geometry_->exact_vertex(*cell_, v);
    sum.resize(vertex.size());
    for (size_t c = 0; c < vertex.size(); ++c) sum[c] += vertex[c];
  }
  return sum;
}

std::vector<int> VertexFaces::vertices() const {
  std::vector<int> indices;
  for_each_member(vertices_at(depth_), vertex_words_, [&](int v) { indices.push_back(v); });
  return indices;
}

}  // namespace polyregions
