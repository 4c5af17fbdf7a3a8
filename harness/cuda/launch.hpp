#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "harness/cuda/handles.hpp"
#include "harness/cuda/kernel.hpp"

namespace nodebench::cuda {

struct Grid {
  Dim blocks{};
  Dim threads{};
  std::size_t shared_bytes = 0;
};

/// Enough blocks along x for `items` threads. Throws if CUDA cannot start that many.
Grid grid_for(std::uint64_t items, unsigned threads_per_block = 256);

void launch_entry(const void* entry, const void* kernel, const Grid& grid, const Stream& stream);

/// Queues a kernel (see kernel.hpp) on the stream's device.
template <class Kernel>
void launch(const Kernel& kernel, const Grid& grid, const Stream& stream) {
  static_assert(std::is_trivially_copyable_v<Kernel>);
  launch_entry(entry_of<Kernel>(), &kernel, grid, stream);
}

}  // namespace nodebench::cuda
