#pragma once

#include <chrono>
#include <cstdint>

#include "harness/cuda/kernel.hpp"

namespace nodebench::cuda {

/// In pinned host memory.
struct GateFlags {
  int open;
  int timed_out;
};

/// A kernel of one thread that holds up its stream until the host opens the gate.
struct Gate {
  volatile GateFlags* flags;
  std::uint64_t timeout_ns;

  NODEBENCH_HOST_DEVICE static std::uint64_t now_ns() {
#ifdef __CUDA_ARCH__
    std::uint64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
#else
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds(1);
#endif
  }

  NODEBENCH_HOST_DEVICE void operator()(const Thread& /*thread*/) const {
    const std::uint64_t start = now_ns();
    while (flags->open == 0) {
      if (now_ns() - start > timeout_ns) {
        flags->timed_out = 1;
        return;
      }
    }
  }
};

}  // namespace nodebench::cuda
