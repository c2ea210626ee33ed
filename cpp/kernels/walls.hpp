// What Kernels::screen_walls and Kernels::count_walls read and write. Like kernels.hpp, this has no code.
#pragma once

#include "kernels/sections.hpp"

namespace polyregions {

constexpr int kMostWallRank = 64;  // so that a set of features is a word

// Maxima side by side, each with its first feature taken from all the others.
struct Maxima {
  int rank, size, width;
  // For each feature but the first, a row for each coefficient, and then one that is added to its values.
  // That is zero, or far below zero for a unit that has no such feature.
  const double* forms;
  // Two rows a and b, such that a + b * radius bounds the error of a difference of two values.
  const double* bounds;
};

// What the maxima do on a simple polytope.
struct WallScreening {
  alignas(64) double errors[kMostSectionUnits];   // of any difference of two of a unit's values at a vertex
  alignas(64) double spreads[kMostSectionUnits];  // how far such a difference varies between the vertices
  alignas(64) Word alive[kMostSectionUnits];      // the features that no other one beats at every vertex
  Word units;                                     // those with several such features
  double* values;                                 // for each vertex, a row for each feature
};

// What lies inside a polygon or a segment.
struct WallCount {
  int64_t walls = 0;      // segments on which two features of a unit tie for its maximum
  int64_t ridges = 0;     // points at which three do
  int64_t crossings = 0;  // points at which two do, on the segment or on a wall of a later unit
};

}  // namespace polyregions
