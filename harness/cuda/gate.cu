#include "harness/cuda/gate.hpp"
#include "harness/cuda/kernel_entry.hpp"

NODEBENCH_KERNEL(nodebench::cuda::Gate);
