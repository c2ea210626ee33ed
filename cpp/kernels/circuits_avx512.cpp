#ifdef __x86_64__
#define POLYREGIONS_KERNELS avx512_circuit_kernels
#include "kernels/circuits.inc"
#endif
