#include "pruning/inherited_bounds.hpp"

namespace polyregions {

void InheritedBounds::keep(int stage, int output, const Enclosure& enclosure, const Features& features) {
  Level& level = room(levels_, stage + 1)[stage];
  Kept& kept = room(level.outputs, output + 1)[output];
  if (enclosure.copy_last_bound(kept.bound)) level.version = kept.version = features.version(stage);
}

bool InheritedBounds::take(int stage, Features& features, Cells& cells) {
  if (stage < 0 || stage >= int(levels_.size()) || levels_[stage].version != features.version(stage))
    return false;
  taken_ = &levels_[stage];
  return cells.vertices() && hull_.fit(features, cells) && hull_.bounded;
}

// Rounding keeps the sign of a sum.
bool InheritedBounds::is_negative(int output) {
  if (output >= int(taken_->outputs.size())) return false;
  const auto& [version, bound] = taken_->outputs[output];
  return version == taken_->version && hull_.range(bound.form.data()).upper + bound.margin < 0;
}

}  // namespace polyregions
