// The model's coordinates. The change is exact: the choice affects only how often floats can prove a sign.
#pragma once

#include "network/model.hpp"

namespace polyregions {

// The point of the box nearest the origin, or an interior point if the other constraints exclude that one.
// Regions gather near the origin, and without biases every region has a vertex there. Its entries are
// doubles.
RationalVector choose_centre(const Chart& chart);

// Completes the coordinates of a model that has its nodes and its centre, and sets its domain.
void choose_axes(const Chart& chart, const ModelOptions& options, Model& model);

// Throws if a walk's forms would not fit in memory.
void require_forms(const Model& model);

}  // namespace polyregions
