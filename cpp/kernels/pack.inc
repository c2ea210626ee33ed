// Eight doubles, held in as many registers as this instruction set needs.

#if defined(__AVX512F__)
constexpr int kLanes = 8;
#elif defined(__AVX2__)
constexpr int kLanes = 4;
#else
constexpr int kLanes = 2;
#endif
constexpr int kParts = 8 / kLanes;

using Native = double __attribute__((vector_size(8 * kLanes)));
using NativeWords = Word __attribute__((vector_size(8 * kLanes)));
using NativeStates = int32_t __attribute__((vector_size(4 * kLanes)));

#define POLYREGIONS_INLINE [[gnu::always_inline]] inline
#define POLYREGIONS_INLINE_LAMBDA __attribute__((always_inline))

// `greater` and `zero_words` give one bit for each lane.
#if defined(__AVX512F__)
POLYREGIONS_INLINE Native fused(Native a, Native b, Native c) { return _mm512_fmadd_pd(a, b, c); }
POLYREGIONS_INLINE unsigned greater(Native a, Native b) { return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ); }
POLYREGIONS_INLINE unsigned zero_words(NativeWords a) {
  return _mm512_testn_epi64_mask(__m512i(a), __m512i(a));
}
#elif defined(__AVX2__)
POLYREGIONS_INLINE Native fused(Native a, Native b, Native c) { return _mm256_fmadd_pd(a, b, c); }
POLYREGIONS_INLINE unsigned greater(Native a, Native b) { return _mm256_movemask_pd(Native(a > b)); }
POLYREGIONS_INLINE unsigned zero_words(NativeWords a) { return _mm256_movemask_pd(Native(a == 0)); }
#else
POLYREGIONS_INLINE Native fused(Native a, Native b, Native c) {
  return Native{__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
}
POLYREGIONS_INLINE unsigned greater(Native a, Native b) { return (a[0] > b[0]) | (a[1] > b[1]) << 1; }
POLYREGIONS_INLINE unsigned zero_words(NativeWords a) { return (a[0] == 0) | (a[1] == 0) << 1; }
#endif

POLYREGIONS_INLINE Native repeated(double value) { return value - Native{}; }
POLYREGIONS_INLINE Native abs(Native a) { return Native(NativeWords(a) & (~Word{0} >> 1)); }
POLYREGIONS_INLINE Native max(Native a, Native b) { return a > b ? a : b; }
POLYREGIONS_INLINE Native min(Native a, Native b) { return a < b ? a : b; }
POLYREGIONS_INLINE void store_vector(double* to, Native a) { __builtin_memcpy(to, &a, sizeof a); }

POLYREGIONS_INLINE double max(double a, double b) { return a > b ? a : b; }
POLYREGIONS_INLINE double min(double a, double b) { return a < b ? a : b; }

POLYREGIONS_INLINE double greatest_lane(Native a) {
  double greatest = a[0];
  for (int lane = 1; lane < kLanes; ++lane) greatest = max(greatest, a[lane]);
  return greatest;
}

// Zero in the other lanes.
POLYREGIONS_INLINE Native keep_lanes(unsigned lanes, Native a) {
  NativeWords bits;
  for (int lane = 0; lane < kLanes; ++lane) bits[lane] = Word{1} << lane;
  return (bits & lanes) != 0 ? a : Native{};
}

// Writes some lanes one after the other, and returns their number. `to` needs room for all.
POLYREGIONS_INLINE int store_lanes(unsigned lanes, Native a, double* to) {
#if defined(__AVX512F__)
  store_vector(to, _mm512_maskz_compress_pd(__mmask8(lanes), a));
  return __builtin_popcount(lanes);
#else
  int count = 0;
  for (int lane = 0; lane < kLanes; count += lanes >> lane++ & 1) to[count] = a[lane];
  return count;
#endif
}

// a * b + c, whichever way is faster.
POLYREGIONS_INLINE Native multiply_add(Native a, Native b, Native c) {
  return kLanes > 2 ? fused(a, b, c) : a * b + c;
}

struct Pack {
  Native part[kParts];
};

template <class Function>
POLYREGIONS_INLINE Pack each_part(Function function) {
  Pack result;
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) result.part[p] = function(p);
  return result;
}

template <class Vector>
POLYREGIONS_INLINE Vector load_vector(const void* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

POLYREGIONS_INLINE Pack load(const double* from) {
  return each_part([&](int p) { return load_vector<Native>(from + p * kLanes); });
}

POLYREGIONS_INLINE Pack load(const int32_t* from) {
  return each_part(
      [&](int p) { return __builtin_convertvector(load_vector<NativeStates>(from + p * kLanes), Native); });
}

POLYREGIONS_INLINE void store(double* to, const Pack& a) {
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) store_vector(to + p * kLanes, a.part[p]);
}

POLYREGIONS_INLINE void store(int32_t* to, const Pack& a) {
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) {
    const auto part = __builtin_convertvector(a.part[p], NativeStates);
    __builtin_memcpy(to + p * kLanes, &part, sizeof part);
  }
}

POLYREGIONS_INLINE Pack all(double value) {
  return each_part([&](int) { return repeated(value); });
}

POLYREGIONS_INLINE Pack operator+(const Pack& a, const Pack& b) {
  return each_part([&](int p) { return a.part[p] + b.part[p]; });
}

POLYREGIONS_INLINE Pack operator-(const Pack& a, const Pack& b) {
  return each_part([&](int p) { return a.part[p] - b.part[p]; });
}

POLYREGIONS_INLINE Pack operator-(const Pack& a) {
  return each_part([&](int p) { return -a.part[p]; });
}

POLYREGIONS_INLINE Pack operator*(const Pack& a, const Pack& b) {
  return each_part([&](int p) { return a.part[p] * b.part[p]; });
}

POLYREGIONS_INLINE Pack abs(const Pack& a) {
  return each_part([&](int p) { return abs(a.part[p]); });
}

// The greatest power of two that is at most |a|; 0 for a subnormal, and infinite for a NaN.
POLYREGIONS_INLINE Pack binade(const Pack& a) {
  return each_part([&](int p) { return Native(NativeWords(a.part[p]) & (Word{0x7ff} << 52)); });
}

// a * b + c with one rounding.
POLYREGIONS_INLINE Pack fused(const Pack& a, const Pack& b, const Pack& c) {
  return each_part([&](int p) { return fused(a.part[p], b.part[p], c.part[p]); });
}

POLYREGIONS_INLINE Pack multiply_add(const Pack& a, const Pack& b, const Pack& c) {
  return kLanes > 2 ? fused(a, b, c) : a * b + c;
}

POLYREGIONS_INLINE double multiply_add(double a, double b, double c) {
  return kLanes > 2 ? __builtin_fma(a, b, c) : a * b + c;
}

// In each lane, a > b ? yes : no.
POLYREGIONS_INLINE Pack if_greater(const Pack& a, const Pack& b, const Pack& yes, const Pack& no) {
  return each_part([&](int p) { return a.part[p] > b.part[p] ? yes.part[p] : no.part[p]; });
}

POLYREGIONS_INLINE Pack max(const Pack& a, const Pack& b) { return if_greater(a, b, a, b); }
POLYREGIONS_INLINE Pack min(const Pack& a, const Pack& b) {
  return each_part([&](int p) { return min(a.part[p], b.part[p]); });
}

// One bit for each lane in which a > b. False for NaN.
POLYREGIONS_INLINE unsigned operator>(const Pack& a, const Pack& b) {
  unsigned bits = 0;
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) bits |= greater(a.part[p], b.part[p]) << (p * kLanes);
  return bits;
}

// One bit for each lane that is zero. False for NaN.
POLYREGIONS_INLINE unsigned is_zero(const Pack& a) {
  unsigned bits = 0;
#pragma GCC unroll 4
  for (int p = 0; p < kParts; ++p) bits |= zero_words(NativeWords(a.part[p]) << 1) << (p * kLanes);
  return bits;
}

POLYREGIONS_INLINE double total(const Pack& a) {
  double lanes[8];
  store(lanes, a);
  return ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
}

// For each set of lanes, its members and their number.
constexpr struct LaneLists {
  constexpr LaneLists() {
    for (int set = 0; set < 256; ++set) {
      for (int lane = 0; lane < 8; ++lane) {
        if (set >> lane & 1) members[set][counts[set]++] = lane;
      }
    }
  }
  int32_t members[256][8] = {};
  uint8_t counts[256] = {};
} kLaneLists;

// Writes first + lane for each of the lanes, and returns their number. `list` needs room for eight.
POLYREGIONS_INLINE int list_lanes(unsigned lanes, int first, int* list) {
  using Indices = int32_t __attribute__((vector_size(32)));
  Indices indices;
  __builtin_memcpy(&indices, kLaneLists.members[lanes], sizeof indices);
  indices += first;
  __builtin_memcpy(list, &indices, sizeof indices);
  return kLaneLists.counts[lanes];
}

// The first `count` of eight lanes.
POLYREGIONS_INLINE unsigned first_lanes(int count) { return count >= 8 ? 0xff : (1u << count) - 1; }

// N is the number of coefficients in a form, or 0 if that is known only at run time.
template <int N>
POLYREGIONS_INLINE int size_or(int size) {
  return N ? N : size;
}
