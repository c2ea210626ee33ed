#include "extremal/guide.hpp"

#include <algorithm>
#include <bit>

#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

constexpr double kSimplexSize = 1024;  // about its inradius
constexpr double kClearance = 1e-9;    // thousands of times the rounding error of a value that large
constexpr int kBlock = 4;              // lanes that are computed together
constexpr int kHashBits = 12;
constexpr size_t kLargestBackdrop = 1 << 22;

struct Unclear {};

bool is_positive(double gap) {
  if (!(std::abs(gap) > kClearance)) throw Unclear{};
  return gap > 0;
}

// out = a x + b y, where out may be x.
void combine(double* out, double a, const double* x, double b, const double* y, int lanes) {
  for (int start = 0; start < lanes; start += kBlock) {
    double block[kBlock];
    for (int k = 0; k < kBlock; ++k) block[k] = a * x[start + k] + b * y[start + k];
    std::copy_n(block, kBlock, out + start);
  }
}

}  // namespace

int64_t Guide::count(const Sketch& sketch, bool thorough) {
  on_sections_ = !thorough;
  backdrop_ = nullptr;
  return run(sketch);
}

bool Guide::survey(const Sketch& sketch, Backdrop& backdrop) {
  on_sections_ = false;
  backdrop_ = &backdrop;
  backdrop.points.clear(), backdrop.corners.clear(), backdrop.parts.clear(), backdrop.cells.clear();
  recent_points_.assign(1 << kHashBits, -1);
  return run(sketch) > 0;
}

int64_t Guide::run(const Sketch& sketch) {
  rank_ = sketch.rank, states_ = sketch.states(), last_ = sketch.depth() - 1;
  last_inputs_ = sketch.layers.back().inputs;
  stages_.resize(sketch.depth());
  for (int l = 0; l <= last_; ++l) {
    const Sketch::Layer& layer = sketch.layers[l];
    const int features = layer.units * rank_, kept = backdrop_ && l == last_ ? layer.inputs : 0;
    auto& [units, lanes, columns] = stages_[l];
    units = layer.units;
    lanes = (features + kept + kBlock) / kBlock * kBlock;
    columns.assign(layer.columns() * lanes, 0);
    for (int f = 0; f < features; ++f)
      for (int j = 0; j <= layer.inputs; ++j) columns[j * lanes + f] = layer.row(f)[j];
    for (int j = 0; j < kept; ++j) columns[j * lanes + features + 1 + j] = 1;
  }
  // The corners are irregular, so that no wall with small integer weights meets one.
  const int inputs = sketch.layers[0].inputs, lanes = stages_[0].lanes;
  Tops tops{corners_.get(), values_.get()};
  for (int corner = 0; corner <= inputs; ++corner, tops.value += lanes) {
    std::copy_n(&stages_[0].columns[inputs * lanes], lanes, tops.value);
    for (int j = 0; j < inputs; ++j) {
      const double x =
          (corner == j ? 2 * inputs : -1) * kSimplexSize * (1 + 0.1 / std::sqrt(2.3 + j + 9.1 * corner));
      combine(tops.value, 1, tops.value, x, &stages_[0].columns[j * lanes], lanes);
    }
    *tops.corner++ = {(uint64_t(2) << inputs) - 1 - (uint64_t(1) << corner), tops.value};
  }
  try {
    return walk({corners_.get(), tops.corner}, 0, 0, tops);
  } catch (const Unclear&) {
    return 0;
  }
}

// Goes on from a cell on which the layer before is affine.
int64_t Guide::enter(Cell cell, int layer, Tops tops) {
  const int inputs = stages_[layer - 1].units, lanes = stages_[layer].lanes;
  const double* const columns = stages_[layer].columns.data();
  poll_interrupt_now_and_then();
  require_room(tops, cell.size(), lanes);
  for (const Corner& corner : cell) {
    for (int start = 0; start < lanes; start += kBlock) {
      double block[kBlock];
      std::copy_n(columns + inputs * lanes + start, kBlock, block);
      for (int j = 0; j < inputs; ++j) {
        double output = rank_ == 1 ? 0 : corner.values[j * rank_];
        for (int k = 0; k < rank_; ++k) output = std::max(output, corner.values[j * rank_ + k]);
        for (int k = 0; k < kBlock; ++k) block[k] += output * columns[j * lanes + start + k];
      }
      std::copy_n(block, kBlock, tops.value + start);
    }
    *tops.corner++ = {corner.walls, tops.value};
    tops.value += lanes;
  }
  return walk({tops.corner - cell.size(), cell.size()}, layer, 0, tops);
}

int64_t Guide::walk(Cell cell, int layer, int unit, Tops tops) {
  if (cell.empty()) return 0;
  if (layer == last_ && on_sections_) return count_on_sections(cell, 0, tops);
  if (layer == last_ && backdrop_ && unit == stages_[layer].units - 1) {
    record(cell, tops);
    return 1;
  }
  if (unit == stages_[layer].units) return layer == last_ ? 1 : enter(cell, layer + 1, tops);
  if (cell.size() > 8) poll_interrupt_now_and_then();
  if (states_ == 2) {
    const Halves halves = split(cell, layer, unit, 1, 0, tops);
    return walk(halves.above, layer, unit + 1, tops) + walk(halves.below, layer, unit + 1, tops);
  }
  int64_t regions = 0;
  for (int state = 0; state < states_; ++state) {
    Tops own = tops;
    const Cell part = where_wins(cell, layer, unit, state, states_, own);
    regions += walk(part, layer, unit + 1, own);
  }
  return regions;
}

// By the Euler characteristic, a unit adds the regions that the later units make on its walls, less those on
// the ridges where three of its states tie, and so on with alternating signs.
int64_t Guide::count_on_sections(Cell cell, int unit, Tops tops) {
  if (cell.size() < 2) return cell.size();
  if (cell.size() == 2) return count_on_segment(cell[0].values, cell[1].values, unit);
  if (cell.size() > 4) poll_interrupt_now_and_then();
  int64_t regions = 1;
  for (; unit < stages_[last_].units; ++unit) {
    for (int second = 1; second < states_; ++second) {
      for (int first = 0; first < second; ++first) {
        Tops own = tops;
        const Cell wall = split(cell, last_, unit, first, second, own).wall;
        regions += walls_less_ridges(wall, unit, first, second, 0, own);
      }
    }
  }
  return regions;
}

// For the ties whose two lowest states are `first` and `second`. Those before `rival` are dealt with.
int64_t Guide::walls_less_ridges(Cell face, int unit, int first, int second, int rival, Tops tops) {
  if (face.empty()) return 0;
  while (rival == first || rival == second) ++rival;
  if (rival == states_) return count_on_sections(face, unit + 1, tops);
  const Halves halves = split(face, last_, unit, first, rival, tops);
  return walls_less_ridges(halves.above, unit, first, second, rival + 1, tops) -
         (rival > second ? walls_less_ridges(halves.wall, unit, first, second, rival + 1, tops) : 0);
}

int64_t Guide::count_on_segment(const double* from, const double* to, int unit) const {
  int64_t regions = 1;
  for (; unit < stages_[last_].units; ++unit) {
    if (states_ == 2) {
      const int on = lane(last_, unit, 1), off = lane(last_, unit, 0);
      regions += is_positive(from[on] - from[off]) != is_positive(to[on] - to[off]);
      continue;
    }
    const double *const a = from + unit * rank_, *const b = to + unit * rank_;
    // Each winner gives way to the first that overtakes it, which is larger at the far end.
    for (int winner = int(std::max_element(a, a + rank_) - a);; ++regions) {
      int next = winner;
      double soonest = INFINITY;
      for (int k = 0; k < rank_; ++k) {
        if (k == winner || !is_positive(b[k] - b[winner])) continue;
        if (!is_positive(a[winner] - a[k])) throw Unclear{};
        const double odds = (a[winner] - a[k]) / (b[k] - b[winner]);
        if (odds < soonest) soonest = odds, next = k;
      }
      if (next == winner) break;
      winner = next;
    }
  }
  return regions;
}

void Guide::record(Cell cell, Tops tops) {
  auto& [points, corners, parts, cells] = *backdrop_;
  const int unit = stages_[last_].units - 1, width = last_inputs_ + 2;
  poll_interrupt_now_and_then();
  if (points.size() + corners.size() > kLargestBackdrop) throw Unclear{};
  for (int state = 0; state < states_ - 1; ++state) {
    Tops own = tops;
    const Cell part = where_wins(cell, last_, unit, state, states_ - 1, own);
    for (const Corner& corner : part) {
      // Neighbouring cells mostly compute a corner alike, to the last bit. A missed repeat only costs time.
      const double* const inputs = corner.values + (unit + 1) * rank_ + 1;
      uint64_t hash = 0;
      for (int j = 0; j < last_inputs_; ++j)
        hash = (hash ^ std::bit_cast<uint64_t>(inputs[j])) * 0x9E3779B97F4A7C15;
      int& point = recent_points_[hash >> (64 - kHashBits)];
      if (point < 0 || !std::equal(inputs, inputs + last_inputs_, &points[point * width])) {
        point = int(points.size()) / width;
        points.insert(points.end(), inputs, inputs + last_inputs_);
        points.push_back(1);
        points.push_back(corner.values[lane(last_, unit, state)]);
      }
      corners.push_back(point);
    }
    if (!part.empty()) parts.push_back(int(corners.size()));
  }
  cells.push_back(int(parts.size()));
}

inline int Guide::lane(int layer, int unit, int state) const {
  return rank_ > 1 ? unit * rank_ + state : state == 1 ? unit : stages_[layer].units;
}

// `above` is where `state` beats `rival`. The halves overlap on the stack, in the corners of the wall.
inline Guide::Halves Guide::split(Cell cell, int layer, int unit, int state, int rival, Tops& tops) const {
  const int own = lane(layer, unit, state), other = lane(layer, unit, rival), lanes = stages_[layer].lanes;
  const auto gap = [&](const Corner& corner) { return corner.values[own] - corner.values[other]; };
  require_room(tops, 2 * cell.size(), 0);
  Corner *const below = tops.corner, *const above = below + cell.size();
  size_t lower = 0, upper = 0;
  uint64_t used = 0;
  for (const Corner& corner : cell) {
    const bool side = is_positive(gap(corner));
    below[lower] = above[upper] = corner;
    upper += side, lower += !side, used |= corner.walls;
  }
  if (lower == 0) return {cell, {}, {}};
  if (upper == 0) return {{}, {}, cell};
  const uint64_t new_wall = ~used & (used + 1);
  if (new_wall == 0) throw Unclear{};
  Corner* const wall = tops.corner = above + upper;
  for (const Corner& a : Cell(above, upper)) {
    require_room(tops, 2 * lower, lanes);
    for (const Corner& b : Cell(below, lower)) {
      const uint64_t left = a.walls & ~b.walls;
      if (left & (left - 1)) continue;  // an edge leaves just one wall
      const double share = 1 / (gap(a) - gap(b));
      combine(tops.value, -gap(b) * share, a.values, gap(a) * share, b.values, lanes);
      *tops.corner++ = {(a.walls & b.walls) | new_wall, tops.value};
      tops.value += lanes;
    }
  }
  Corner* const end = tops.corner;
  for (const Corner& b : Cell(below, lower)) *tops.corner++ = b;
  return {{above, end}, {wall, end}, {wall, tops.corner}};
}

Guide::Cell Guide::where_wins(Cell cell, int layer, int unit, int state, int states, Tops& tops) const {
  for (int rival = 0; rival < states && !cell.empty(); ++rival)
    if (rival != state) cell = split(cell, layer, unit, state, rival, tops).above;
  return cell;
}

inline void Guide::require_room(Tops tops, size_t corners, int lanes) const {
  if (size_t(tops.corner - corners_.get()) + corners > kCorners ||
      size_t(tops.value - values_.get()) + corners * lanes > kValues)
    throw Unclear{};
}

}  // namespace polyregions
