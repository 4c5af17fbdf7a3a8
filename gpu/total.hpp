#pragma once

#include <atomic>
#include <cstdint>

#include "harness/cuda/kernel.hpp"

namespace nodebench::gpu {

/// Adds to a sum that all threads share, modulo 2^64. On a GPU, whole warps must call it together.
NODEBENCH_HOST_DEVICE void add_to(std::uint64_t* total, std::uint64_t value) {
#ifdef __CUDA_ARCH__
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_down_sync(0xffffffff, value, distance);
  }
  if (threadIdx.x % 32 == 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), value);
#else
  if (value != 0) std::atomic_ref(*total).fetch_add(value, std::memory_order_relaxed);
#endif
}

/// A kernel that sums `term(i)` over all i below `count`. It sets up and checks the other kernels.
/// A check sums what is right, not what is wrong, so that it cannot pass by not running.
template <class Term>
struct SumOf {
  Term term;
  std::uint64_t count;
  std::uint64_t* total;

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    std::uint64_t sum = 0;
    for (std::uint64_t i = thread.index(); i < count; i += thread.count()) sum += term(i);
    add_to(total, sum);
  }
};

}  // namespace nodebench::gpu
