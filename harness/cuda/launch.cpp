#include "harness/cuda/launch.hpp"

#include <fmt/format.h>

#include <limits>
#include <stdexcept>

namespace nodebench::cuda {

Grid grid_for(std::uint64_t items, unsigned threads_per_block) {
  const std::uint64_t blocks = items == 0 ? 1 : (items - 1) / threads_per_block + 1;
  if (blocks > std::numeric_limits<int>::max()) {
    throw std::runtime_error(fmt::format("{} threads are too many for one launch", items));
  }
  return {.blocks = {static_cast<unsigned>(blocks)}, .threads = {threads_per_block}};
}

void launch_entry(const void* entry, const void* kernel, const Grid& grid, const Stream& stream) {
  constexpr std::size_t shared_bytes_unasked = std::size_t{48} * 1024;
  use_device(stream.device());
  if (grid.shared_bytes > shared_bytes_unasked) {
    check(cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(grid.shared_bytes)),
          "reserving shared memory");
  }
  const auto to_cuda = [](Dim dim) { return dim3(dim.x, dim.y, dim.z); };
  void* argument = const_cast<void*>(kernel);
  check(cudaLaunchKernel(entry, to_cuda(grid.blocks), to_cuda(grid.threads), &argument,
                         grid.shared_bytes, stream.get()),
        "launching a kernel");
}

}  // namespace nodebench::cuda
