#include "harness/cuda/kernel_entry.hpp"
#include "tests/gpu/probe_kernels.hpp"

NODEBENCH_KERNEL(nodebench::Increment);
NODEBENCH_KERNEL(nodebench::Mirror);
