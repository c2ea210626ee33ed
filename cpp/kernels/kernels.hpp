// The vector loops of the walk, compiled once for each instruction set and chosen at run time.
// Only plain data crosses this boundary: inline code shared with other files could end up using
// instructions that the machine lacks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace polyregions {

using Word = uint64_t;

// Affine forms side by side: coefficient c of form j is entries[c * width + j]. One more row, c = size,
// bounds the 1-norm of each form's error, and is zero only for a form that is identically zero. Even then
// the coefficients may be NaN, where a zero weight has met an output that overflowed.
struct FormTable {
  const double* entries;
  int size;   // coefficients in a form
  int width;  // a multiple of eight
};

// A vertex is a record of doubles: these fields, then homogeneous coordinates x of 2-norm 1 (up to rounding).
enum VertexField {
  kRadius,    // some positive multiple of the true vertex is this close to x, in the 2-norm
  kResidual,  // no true constraint through the vertex exceeds this at x, in magnitude
  kVolume,    // at most the volume that its d true constraints span; 0 if unknown or there are more than d
  kCoordinates
};

// A constraint is a record of doubles: the 2-norm of its error, then its coefficients. The true constraint
// is scaled to a 2-norm of at most 1.
enum ConstraintField { kError, kCoefficients };

// Some of the vertex records in a pool.
struct VertexList {
  const double* pool;
  const int* ids;
  int count;
};

// What a quick look at a stage has proved. Sets of units are bytes, one bit for each unit.
struct Screening {
  int32_t* states;  // the unit's state, if it is not open
  uint8_t* open;    // units that may have more than one state in the cell
  uint8_t* alive;   // for maxima, by feature: those that may win somewhere in the cell
};

// The outputs of a stage's units: a FormTable whose last row is the margin, that is, the error that a
// weight of magnitude 1 on the unit adds to a sum.
struct Outputs {
  FormTable features;
  int units;
  const int32_t* states;
  const double* slopes[2];  // null for maxima
  double roundoff;
  double* entries;  // as wide as one rank of the features
};

// to = from + the sum over `units` of their outputs times their weights.
struct Accumulation {
  FormTable outputs;
  const int* units;
  int count;
  const double* weights;  // a row of `width` for each unit
  int width;              // of `from` and `to`, which may be the same table
  const double* from;
  double* to;
};

// Beyond one double, a number is a sum of several: its limbs.
constexpr int kMostLimbs = 16;

// One array for each limb.
struct Limbs {
  const double* entries[kMostLimbs];
  int count;
};

struct LimbTable {
  double* leading;  // a FormTable of the first limbs
  // A row that bounds the error of all limbs together, then `size` rows for each further limb.
  double* trailing;
  int size, width, limbs;
};

// A term is a record of doubles: these fields, then the limbs of each coefficient in turn.
enum TermField { kMagnitude, kInherited, kTermLimbs };

// Forms that are ready to be summed, from list_terms. Term i has the weights at first_weight + indices[i] *
// step.
struct TermRun {
  const double* terms;
  const int* indices;
  int count;
  size_t first_weight;
};

// result = the addend or the biases, if any, + the sum of weights times terms.
struct Summation {
  Limbs weights, biases;
  bool has_faint_weight;
  LimbTable addend, result;
  double* scratch;  // room for eight terms, and for eight more with each strip
};

// Eight sums of a Summation.
struct Tile {
  size_t first_weight, weight_step;
  int column;                        // in the result
  int feature, feature_step, lanes;  // where their biases or addends are, and how many of them there are
};

// A new vertex on the edge between two old ones. If either has a kVolume, `from` has one. `leaving` is a
// constraint that passes through `from` but not through `to`.
struct Crossing {
  int from, to;
  const double* leaving;
};

// See kernels/sections.hpp and kernels/walls.hpp.
struct FlatCount;
struct Maxima;
struct WallScreening;
struct WallCount;

struct Kernels {
  // Decides the units of a stage (hinges if rank is 0) that plainly keep one state on all the vertices.
  void (*screen)(const FormTable& features, int units, int rank, const VertexList& vertices,
                 const Screening& result);
  // Computes the outputs, lists the units that are neither open nor zero, and returns their number.
  int (*emit)(const Outputs& outputs, const uint8_t* open, int* live);
  void (*accumulate)(const Accumulation& sum);

  // Makes a term of each form `first + i * step` that is not zero, lists those i, and returns their number.
  int (*list_terms)(const LimbTable& source, int first, int step, int count, int limbs, double* terms,
                    int* indices);
  void (*sum_runs)(const Summation& sum, const Tile& tile, const TermRun* runs, int run_count);
  // Here each of the eight sums has its own terms: a strip names a form of the source for each.
  void (*sum_strips)(const Summation& sum, const Tile& tile, const LimbTable& source, const int* columns,
                     int strips);

  // Lists the pairs (i, j) for which above[i] has just one member outside below[j], and returns their
  // number. `below` is readable up to a multiple of eight.
  int (*find_edges)(const Word* above, int above_count, const Word* below, int below_count, int* pairs);
  // Writes a vertex record for each crossing of `constraint`, and returns whether all got a volume.
  // The others hold only a guess and its radius.
  bool (*interpolate)(int size, const double* pool, const double* constraint, const Crossing* crossings,
                      int count, double* records);
  // For each vertex, finds the signs of the tests in its `unknown` set (of `words` words): moves them to
  // its positive or negative set, which stand in that order in `signs`. Returns whether any are left.
  // Rows size and size + 1 of `tests` are a and b, such that a + b * radius bounds the error of a value.
  bool (*find_signs)(const FormTable& tests, const VertexList& vertices, int words, Word* unknown,
                     Word* signs);
  // Returns false, with the counts in any state, unless it has proved the hyperplanes in general position.
  bool (*count_flats)(const FlatCount& job);
  // Returns whether no two features of any of the `units` tie at a vertex.
  bool (*screen_walls)(const Maxima& maxima, const VertexList& vertices, Word units, WallScreening& result);
  // For a polygon or a segment that has passed that. It returns as count_flats does.
  bool (*count_walls)(const Maxima& maxima, const WallScreening& screening, const Word* facets, int corners,
                      WallCount& count);
};

// The kernels for forms of `size` coefficients on this machine. Uncertified ones take every error as zero.
const Kernels& select_kernels(int size, bool certified);

// "avx512", "avx2" or "baseline". The environment variable POLYREGIONS_ISA can ask for a lesser one.
const char* instruction_set();

}  // namespace polyregions
