#pragma once

namespace polyregions {

// One feature of the last stage less another. Either may be absent.
struct Objective {
  int plus = -1, minus = -1;
  bool operator==(const Objective&) const = default;
};

}  // namespace polyregions
