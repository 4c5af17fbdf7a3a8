#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "gpu/total.hpp"

namespace nodebench::gpu {

/// Fused multiply-adds and nothing else. Each thread turns several points about the origin by
/// x -= a y, y += a x, which neither grows nor settles however long it runs. So the bits keep
/// changing as in real work, and the result tells how many steps were made.
template <class T>
struct Rotate {
  static constexpr int max_threads = 256;
  static constexpr unsigned points = 4;
  static constexpr unsigned steps = 8;
  static constexpr unsigned flops_per_round = points * steps * 4;
  /// Threads start from this many different states, so that no warp can share one computation.
  static constexpr unsigned variants = 2;

  T angle;
  std::uint64_t rounds;
  std::uint64_t* total;  ///< gets the sum of each thread's `bits_after`

  NODEBENCH_HOST_DEVICE std::uint64_t bits_after(unsigned variant) const {
    std::array<T, points> x;
    std::array<T, points> y;
    NODEBENCH_UNROLL
    for (unsigned p = 0; p < points; ++p) {
      x[p] = static_cast<T>(1 + p);
      y[p] = static_cast<T>(1 + variant);
    }
#ifdef __CUDA_ARCH__
#pragma unroll 8
#endif
    for (std::uint64_t round = 0; round < rounds; ++round) {
      NODEBENCH_UNROLL
      for (unsigned step = 0; step < steps; ++step) {
        NODEBENCH_UNROLL
        for (unsigned p = 0; p < points; ++p) x[p] = std::fma(-angle, y[p], x[p]);
        NODEBENCH_UNROLL
        for (unsigned p = 0; p < points; ++p) y[p] = std::fma(angle, x[p], y[p]);
      }
    }
    std::uint64_t sum = 0;
    NODEBENCH_UNROLL
    for (unsigned p = 0; p < points; ++p) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &y[p], sizeof(T));
      sum += bits;
    }
    return sum;
  }

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    add_to(total, bits_after(thread.local.x % variants));
  }
};

/// The least work that shows that a launch took place. The thread does not wait for the addition.
struct CountLaunch {
  std::uint64_t* total;

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& /*thread*/) const {
#ifdef __CUDA_ARCH__
    atomicAdd(reinterpret_cast<unsigned long long*>(total), 1);
#else
    ++*total;
#endif
  }
};

}  // namespace nodebench::gpu
