#pragma once

#include "interconnect/memory.hpp"

namespace nodebench::interconnect {

/// The memory of the GPU nearest to this rank; ranks that are near the same ones take them in turn.
/// Unless MPI is `cuda_aware`, it is staged through pinned memory. Without a GPU, `skip` says why.
MemorySource device_memory(const Setup& setup, bool cuda_aware);

}  // namespace nodebench::interconnect
