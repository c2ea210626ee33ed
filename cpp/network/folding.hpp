// Rewrites a network so that floats see its outputs clearly. The regions and their patterns stay the same.
#pragma once

#include "network/network.hpp"

namespace polyregions {

// What a question needs of the outputs.
enum class Folding {
  none,   // their values: the network is walked as it is
  signs,  // so each may be multiplied by a positive number
  order,  // which of two points is higher, so each may also lose its constant
};

// On the domain, output k of the given network is offsets[k] + scales[k] * (output k of this one).
struct Folded {
  Network network;
  RationalVector offsets, scales;
};

// The linear maps after the last kinks become one layer, exactly, unless that would be far larger than they
// are. So constants cancel before they are rounded, and so do layers that repeat others, as in a - a. Layers
// and outputs whose numbers are all tiny, or any of them huge, are scaled by powers of two.
Folded fold(const Network& network, const Chart& chart, Folding folding);

}  // namespace polyregions
