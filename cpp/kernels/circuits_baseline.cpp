#define POLYREGIONS_KERNELS baseline_circuit_kernels
#include "kernels/circuits.inc"
