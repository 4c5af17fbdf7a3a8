#pragma once

// A kernel is a plain struct that holds its arguments, with the body
//
//   NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const;
//
// and optionally these constants:
//
//   max_threads, min_blocks   for __launch_bounds__
//   synchronises = true       if it calls thread.sync()
//
// One .cu file names it with NODEBENCH_KERNEL (kernel_entry.hpp), and host code starts it with
// cuda::launch (launch.hpp). The tests compile the same .cu file for the CPU.

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define NODEBENCH_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define NODEBENCH_HOST_DEVICE inline
#endif

#ifdef __CUDA_ARCH__
#define NODEBENCH_UNROLL _Pragma("unroll")
#else
#define NODEBENCH_UNROLL
#endif

namespace nodebench::cuda {

struct Dim {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

/// One thread's place in a launch.
struct Thread {
  Dim block;     ///< blockIdx
  Dim local;     ///< threadIdx
  Dim blocks;    ///< gridDim
  Dim threads;   ///< blockDim
  void* shared;  ///< the block's Grid::shared_bytes, aligned to 16
  void (*cpu_sync)(void*) = nullptr;
  void* cpu_barrier = nullptr;

  /// Its number among all the threads, and their count, along x.
  NODEBENCH_HOST_DEVICE std::uint64_t index() const {
    return std::uint64_t{block.x} * threads.x + local.x;
  }
  NODEBENCH_HOST_DEVICE std::uint64_t count() const { return std::uint64_t{blocks.x} * threads.x; }

  /// __syncthreads
  NODEBENCH_HOST_DEVICE void sync() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#else
    cpu_sync(cpu_barrier);
#endif
  }
};

/// What the runtime knows the kernel by. NODEBENCH_KERNEL defines it.
template <class Kernel>
const void* entry_of();

}  // namespace nodebench::cuda
