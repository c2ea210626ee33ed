#pragma once

#include "network/features.hpp"

namespace polyregions {

// Whether a homogeneous point strictly meets every inequality of the region on the path. The domain's are not
// checked. A point of the region's closure fails just if two features tie there that are not equal on the
// whole region.
bool is_well_inside(Features& features, std::span<const Integer> point);

}  // namespace polyregions
