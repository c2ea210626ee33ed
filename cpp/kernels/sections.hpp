// What Kernels::count_flats reads and writes. Like kernels.hpp, this has no code.
#pragma once

#include "kernels/kernels.hpp"

namespace polyregions {

constexpr int kMostSectionUnits = 64;
constexpr int kMostSectionFacets = 32;
constexpr int kMostSectionVertices = 2048;

// A simple polytope, known only by the values of some tests at its vertices.
struct Section {
  alignas(64) double errors[kMostSectionUnits];  // for each test, a bound on the error of all its values
  int vertex_count;
  uint32_t facets[kMostSectionVertices];  // for each vertex, the set that it lies on
  alignas(64) double values[kMostSectionVertices * kMostSectionUnits];  // a row for each vertex
};

// For the making of one section at a time. Lists have room for a vector's overhang.
struct SectionScratch {
  uint32_t above_facets[kMostSectionVertices], below_facets[kMostSectionVertices + 8];
  int above[kMostSectionVertices], below[kMostSectionVertices];
  int edges[2 * kMostSectionVertices + 8];
  struct {
    int from, to;           // where the rows of its edge's ends start
    double share, inverse;  // how far along the edge it is, and 1 over the change in the test that cuts
  } crossings[kMostSectionVertices];
};

// What a count asks of its caller. Sets of tests have a bit for each of the chosen ones. Both may throw.
class SectionHelp {
 public:
  virtual void poll() = 0;
  // Counts the flats of `tests` on the section by all the `cuts`, from fresh values. As Kernels::count_flats.
  virtual bool recount(Word cuts, Word tests, uint64_t* flats) = 0;

 protected:
  ~SectionHelp() = default;
};

struct FlatCount {
  int dimension;  // of a simple polytope; at least 1
  VertexList vertices;
  FormTable tests;    // as for Kernels::find_signs
  const int* chosen;  // the tests whose hyperplanes cut it
  int chosen_count;
  Section* sections;  // one for each dimension. The caller gives the first its facets.
  SectionScratch* scratch;
  SectionHelp* help;
  uint64_t* flats;  // entry k gains the number of sets of k hyperplanes that meet inside, for k >= 1
};

}  // namespace polyregions
