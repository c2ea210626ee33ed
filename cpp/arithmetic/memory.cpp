#include "arithmetic/memory.hpp"

#include <algorithm>
#include <cstdio>

#include "arithmetic/machine.hpp"

namespace polyregions {
namespace {

// Less than this is granted without asking the system.
constexpr double kPettyBytes = 16 << 20;

// `held` bytes of the work are taken already. A margin is left for all that does not ask.
void require_more(double bytes, double held, const char* purpose) {
  const double spare = 0.9 * spare_bytes() - 2 * kPettyBytes;
  if (bytes <= spare) return;
  char message[400];
  std::snprintf(message, sizeof message,
                "%s would take at least %.2f GB of memory, and %.2f GB is available. Use a domain of fewer "
                "dimensions (a Slice), fewer layers (network[:k]) or fewer threads",
                purpose, (held + bytes) / 1e9, (held + std::max(spare, 0.0)) / 1e9);
  throw TooLarge(message);
}

}  // namespace

void require_memory(double bytes, const char* purpose) {
  if (bytes > kPettyBytes) require_more(bytes, 0, purpose);
}

void MemoryMeter::ask(double bytes) {
  if (taken_ > kPettyBytes) require_more(bytes + kPettyBytes, taken_ - bytes, purpose_);
  granted_ = taken_ + kPettyBytes;
}

}  // namespace polyregions
