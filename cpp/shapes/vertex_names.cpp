#include "shapes/vertex_names.hpp"

#include "arithmetic/interrupt.hpp"

namespace polyregions {
namespace {

constexpr size_t kBlock = 8, kItemBits = 32;

size_t items_for(size_t bits) { return (bits + kItemBits - 1) / kItemBits; }
void set_bit(Indices& bits, size_t bit) { bits[bit / kItemBits] |= Index{1} << bit % kItemBits; }

}  // namespace

Index VertexNames::add(Indices& name) {
  for (size_t level = 0;; ++level) {
    if (level == levels_.size()) levels_.emplace_back();
    size_t blocks = 0;
    for (size_t first = 0; first < name.size(); first += kBlock) {
      name[blocks++] =
          levels_[level].add(std::span(name).subspan(first, std::min(kBlock, name.size() - first)));
    }
    if (blocks == 1) return name[0];
    name.resize(blocks);
  }
}

Indices VertexNames::absorb(const VertexNames& other) {
  levels_.resize(std::max(levels_.size(), other.levels_.size()));
  Indices numbers;
  for (size_t level = 0; level < other.levels_.size(); ++level)
    numbers = add_renamed(other.levels_[level], numbers, false, levels_[level]);
  return numbers;
}

// Screening rules out a state only if it loses strictly at every vertex, or if its form is identically zero,
// which an error of zero shows.
void VertexNamer::start(Features& features, VertexCells& cells, std::span<const int> vertices) {
  cells_ = &cells;
  ids_.clear();
  for (const int vertex : vertices) ids_.push_back(cells.polytope().vertices[vertex]);
  ties_.clear();
  of_cell_.clear();
  for (int index = 0; index + 1 < int(features.model().stages.size()); ++index) {
    const Stage& stage = features.model().stages[index];
    const bool is_max = stage.kind == StageKind::max;
    const FormTable table = features.table(index);
    const Screening result{room(states_, stage.stride()), room(open_, stage.stride() / 8),
                           room(alive_, stage.features() / 8)};
    if (cells.polytope().lines.empty()) {
      features.kernels().screen(table, stage.units, is_max ? stage.rank : 0,
                                {cells.geometry().pool(), ids_.data(), int(ids_.size())}, result);
    } else {
      std::ranges::fill(is_max ? alive_ : open_, 0xff);
    }
    const double* errors = table.entries + size_t(table.size) * table.width;
    is_max ? add_maxima(index, features.model(), features.states(index), errors)
           : add_hinges(index, stage, features.states(index), errors);
  }
}

// Two bits for each, so sixteen to an item.
void VertexNamer::add_hinges(int index, const Stage& stage, const State* states, const double* errors) {
  for (int first = 0; first < stage.units; first += 16) {
    const int count = std::min(16, stage.units - first);
    Index bits = 0;
    Word doubtful = open_[first / 8] | (count > 8 ? open_[first / 8 + 1] << 8 : 0);
    for (int k = 0; k < count; ++k) {
      bits |= Index(1 + states[first + k]) << 2 * k;
      doubtful |= Word{errors[first + k] == 0} << k;
    }
    doubtful &= bit_of(count) - 1;
    for_each_member(&doubtful, 1, [&](int k) {
      ties_.push_back({{index, first + k}, kItemBits * of_cell_.size() + 2 * k + 1 - states[first + k]});
    });
    of_cell_.push_back(bits);
  }
}

void VertexNamer::add_maxima(int index, const Model& model, const State* states, const double* errors) {
  const Stage& stage = model.stages[index];
  size_t first_bit = kItemBits * of_cell_.size();
  of_cell_.resize(items_for(first_bit + size_t(stage.units) * stage.rank));
  for (int unit = 0; unit < stage.units; ++unit, first_bit += stage.rank) {
    set_bit(of_cell_, first_bit + states[unit]);
    for (State rival = 0; rival < stage.rank; ++rival) {
      const int feature = stage.feature(unit, rival);
      if (rival != states[unit] && (alive_[feature / 8] >> feature % 8 & 1 || errors[feature] == 0))
        ties_.push_back({winning_cut(model, index, unit, states[unit], rival).test, first_bit + rival});
    }
  }
}

void VertexNamer::write_name(int vertex, std::span<const int8_t> wall_signs, Indices& name) {
  const Polytope& cell = cells_->polytope();
  const Geometry& geometry = cells_->geometry();
  const size_t first_of_walls = kItemBits * of_cell_.size(),
               first_of_domain = first_of_walls + 2 * wall_signs.size();
  name = of_cell_;
  name.resize(items_for(first_of_domain + geometry.domain_rows().size()));
  if (ties_.size() > 64) poll_interrupt();
  for (const auto& [test, bit] : ties_) {
    if (cells_->sign_at(test, vertex) == 0) set_bit(name, bit);
  }
  for (size_t wall = 0; wall < wall_signs.size(); ++wall) {
    if (wall_signs[wall] != 0) set_bit(name, first_of_walls + 2 * wall + (wall_signs[wall] > 0));
  }
  for_each_member(cell.slots_at(vertex), cell.words(), [&](int slot) {
    const int constraint = cell.slots[slot].constraint;
    if (geometry.is_domain(constraint)) set_bit(name, first_of_domain + geometry.test_of(constraint).plus);
  });
}

}  // namespace polyregions
