#include <cstdlib>
#include <string_view>

#include "kernels/circuits.hpp"
#include "kernels/kernels.hpp"

namespace polyregions {

const Kernels& baseline_kernels(int size, bool certified);
const Kernels& avx2_kernels(int size, bool certified);
const Kernels& avx512_kernels(int size, bool certified);
extern const CircuitKernels baseline_circuit_kernels, avx2_circuit_kernels, avx512_circuit_kernels;

namespace {

struct InstructionSet {
  const char* name;
  const Kernels& (*kernels)(int size, bool certified);
  const CircuitKernels& circuits;
};

InstructionSet detect() {
#ifdef __x86_64__
  const char* setting = std::getenv("POLYREGIONS_ISA");
  const std::string_view limit = setting ? setting : "";
  if (limit != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return wide && limit != "avx2" ? InstructionSet{"avx512", avx512_kernels, avx512_circuit_kernels}
                                   : InstructionSet{"avx2", avx2_kernels, avx2_circuit_kernels};
  }
#endif
  return {"baseline", baseline_kernels, baseline_circuit_kernels};
}

const InstructionSet& chosen() {
  static const InstructionSet set = detect();
  return set;
}

}  // namespace

const Kernels& select_kernels(int size, bool certified) { return chosen().kernels(size, certified); }

const CircuitKernels& circuit_kernels() { return chosen().circuits; }

const char* instruction_set() { return chosen().name; }

}  // namespace polyregions
