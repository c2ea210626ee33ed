// The body of each instruction set's file, which defines POLYREGIONS_KERNELS as the name of its table.
#include <cstddef>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "arithmetic/roundoff.hpp"
#include "kernels/walls.hpp"

namespace polyregions {
namespace {

using std::size_t;

#include "kernels/pack.inc"
// These build on the pack.
#include "kernels/cuts.inc"
#include "kernels/limbs.inc"
#include "kernels/signs.inc"
#include "kernels/sums.inc"
// And this on the signs.
#include "kernels/sections.inc"
// And this on the sections.
#include "kernels/walls.inc"

template <int N, bool kCertified>
constexpr Kernels kTable{screen<N, kCertified>,
                         emit<N, kCertified>,
                         accumulate<N, kCertified>,
                         list_terms,
                         sum_runs,
                         sum_strips,
                         find_edges,
                         interpolate<N, kCertified>,
                         find_signs<N, kCertified>,
                         count_flats<N, kCertified>,
                         screen_walls<N, kCertified>,
                         count_walls<>};

// Forms of up to this many coefficients get loops of their own, which are most of the time that it takes to
// compile this file. Hardly an x86 machine lacks AVX2, so the baseline does without them there.
#if defined(__x86_64__) && !defined(__AVX2__)
constexpr int kLargestUnrolledSize = 0;
#else
constexpr int kLargestUnrolledSize = 7;
#endif

template <int N>
const Kernels& table_for(int size, bool certified) {
  if constexpr (N > 0) {
    if (size != N) return table_for<N == 2 ? 0 : N - 1>(size, certified);
  }
  return certified ? kTable<N, true> : kTable<N, false>;
}

}  // namespace

const Kernels& POLYREGIONS_KERNELS(int size, bool certified) {
  return table_for<kLargestUnrolledSize>(size, certified);
}

}  // namespace polyregions
