// Four doubles at a time, for the loops of the floating-point simplex.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "arithmetic/roundoff.hpp"

// Compiles a function once for AVX2 and once for any machine. Both versions round alike. Choosing between
// them needs ifunc, whose resolvers run too early for the sanitizers. Such a function must not throw.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && \
    !defined(__SANITIZE_THREAD__)
#define POLYREGIONS_CLONED __attribute__((target_clones("arch=x86-64-v3", "default")))
// The same with AVX-512 too, for sums of products whose bounds hold whether or not each product is rounded.
#define POLYREGIONS_FUSED                                                                              \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), optimize("fp-contract=" \
                                                                                        "fast")))
#else
#define POLYREGIONS_CLONED
#define POLYREGIONS_FUSED
#endif

// For the helpers of a cloned function, which would otherwise be compiled for the baseline alone.
#define POLYREGIONS_INLINED inline __attribute__((always_inline))

namespace polyregions::quad {

constexpr int kLanes = 4;
typedef double Lanes __attribute__((vector_size(8 * kLanes), aligned(8), may_alias));

// Arrays that these loops read are filled with zeros up to this length.
constexpr int padded(int count) { return (count + kLanes - 1) & -kLanes; }

POLYREGIONS_INLINED Lanes& at(double* entries) { return *reinterpret_cast<Lanes*>(entries); }
POLYREGIONS_INLINED const Lanes& at(const double* entries) {
  return *reinterpret_cast<const Lanes*>(entries);
}
POLYREGIONS_INLINED double total(const Lanes& lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

POLYREGIONS_INLINED double least(const Lanes& lanes) {
  return std::min(std::min(lanes[0], lanes[2]), std::min(lanes[1], lanes[3]));
}
POLYREGIONS_INLINED double greatest(const Lanes& lanes) {
  return std::max(std::max(lanes[0], lanes[2]), std::max(lanes[1], lanes[3]));
}

POLYREGIONS_INLINED double dot(const double* a, const double* b, int width) {
  Lanes sums[4] = {};
  int j = 0;
  for (; j + 4 * kLanes <= width; j += 4 * kLanes) {
    for (int k = 0; k < 4; ++k) sums[k] += at(a + j + k * kLanes) * at(b + j + k * kLanes);
  }
  for (; j < width; j += kLanes) sums[0] += at(a + j) * at(b + j);
  return total((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

POLYREGIONS_INLINED double one_norm(const double* entries, int width) {
  Lanes sum = {};
  for (int j = 0; j < width; j += kLanes) sum += at(entries + j) < 0 ? -at(entries + j) : at(entries + j);
  return total(sum);
}

POLYREGIONS_INLINED void add_multiple(double* sum, double factor, const double* term, int width) {
  for (int j = 0; j < width; j += kLanes) at(sum + j) += factor * at(term + j);
}

// Passes on a small width as a constant, so that the loops along a row are unrolled.
POLYREGIONS_INLINED auto with_width(int width, const auto& work) {
  if (width == 2 * kLanes) return work(std::integral_constant<int, 2 * kLanes>());
  if (width == 3 * kLanes) return work(std::integral_constant<int, 3 * kLanes>());
  return work(width);
}

// For a choice that cannot be predicted: it is made for 64 indices at a time, with no branch.
POLYREGIONS_INLINED void for_each_chosen(int count, const auto& is_chosen, const auto& use) {
  for (int first = 0; first < count; first += 64) {
    uint64_t chosen = 0;
    for (int k = 0; k < std::min(64, count - first); ++k) chosen |= uint64_t(is_chosen(first + k)) << k;
    for (; chosen; chosen &= chosen - 1) use(first + std::countr_zero(chosen));
  }
}

}  // namespace polyregions::quad

namespace polyregions {
using quad::at, quad::kLanes, quad::Lanes;
}
