#pragma once

// For .cu files only.

#include "harness/cuda/kernel.hpp"

/// Compiles a kernel. Use it outside any namespace.
#define NODEBENCH_KERNEL(...) template const void* nodebench::cuda::entry_of<__VA_ARGS__>()

namespace nodebench::cuda {

template <class Kernel>
constexpr int max_threads_of = 1024;
template <class Kernel>
  requires(Kernel::max_threads > 0)
constexpr int max_threads_of<Kernel> = Kernel::max_threads;

#ifdef __CUDACC__

template <class Kernel>
constexpr int min_blocks_of = 1;
template <class Kernel>
  requires(Kernel::min_blocks > 0)
constexpr int min_blocks_of<Kernel> = Kernel::min_blocks;

template <class Kernel>
__global__ void __launch_bounds__(max_threads_of<Kernel>, min_blocks_of<Kernel>)
    run(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) unsigned char block_memory[];
  kernel(Thread{{blockIdx.x, blockIdx.y, blockIdx.z},
                {threadIdx.x, threadIdx.y, threadIdx.z},
                {gridDim.x, gridDim.y, gridDim.z},
                {blockDim.x, blockDim.y, blockDim.z},
                block_memory});
}

template <class Kernel>
const void* entry_of() {
  return reinterpret_cast<const void*>(&run<Kernel>);
}

#else

/// What a runtime needs to run a kernel on the CPU.
struct CpuEntry {
  void (*run)(const void* kernel, const Thread& thread);
  std::size_t kernel_bytes;
  int max_threads;
  bool synchronises;
};

template <class Kernel>
constexpr bool is_synchronising = false;
template <class Kernel>
  requires(Kernel::synchronises)
constexpr bool is_synchronising<Kernel> = true;

template <class Kernel>
const void* entry_of() {
  constexpr auto run = [](const void* kernel, const Thread& thread) {
    (*static_cast<const Kernel*>(kernel))(thread);
  };
  static constexpr CpuEntry entry{run, sizeof(Kernel), max_threads_of<Kernel>,
                                  is_synchronising<Kernel>};
  return &entry;
}

#endif

}  // namespace nodebench::cuda
