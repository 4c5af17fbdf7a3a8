#pragma once

#include "harness/cuda/kernel.hpp"

namespace nodebench {

struct Increment {
  int* counter;
  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& /*thread*/) const { ++*counter; }
};

/// Each thread stores the number of its mirror image in the block, which it learns from that one.
struct Mirror {
  static constexpr bool synchronises = true;
  unsigned* out;

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    const unsigned size = thread.threads.x * thread.threads.y;
    const unsigned local = thread.local.y * thread.threads.x + thread.local.x;
    const unsigned number = (thread.block.y * thread.blocks.x + thread.block.x) * size + local;
    auto* const shared = static_cast<unsigned*>(thread.shared);
    shared[local] = number;
    thread.sync();
    out[number] = shared[size - 1 - local];
  }
};

}  // namespace nodebench
