#ifdef __x86_64__
#define POLYREGIONS_KERNELS avx2_circuit_kernels
#include "kernels/circuits.inc"
#endif
