#pragma once

// The kernels of the footprint sweep.

#include <array>
#include <bit>
#include <cstdint>

#include "gpu/total.hpp"

namespace nodebench::gpu {

struct alignas(16) Quad {
  std::uint32_t x, y, z, w;
};

/// Each block reads its own `rows` rows of one Quad a thread, again and again. No block reads
/// another's data, so a hit in a cache is always a hit on an earlier pass.
template <bool through_l1>
struct Reread {
  static constexpr int max_threads = 1024;
  static constexpr unsigned unroll = 8;

  const Quad* quads;
  unsigned rows;
  std::uint64_t passes;
  std::uint64_t* total;  ///< gets the sum of all 32-bit words read, modulo 2^32

  NODEBENCH_HOST_DEVICE static std::uint32_t load(const Quad* address) {
#ifdef __CUDA_ARCH__
    const auto* const vector = reinterpret_cast<const uint4*>(address);
    const uint4 quad = through_l1 ? __ldca(vector) : __ldcg(vector);
#else
    const Quad quad = *address;
#endif
    return quad.x + quad.y + quad.z + quad.w;
  }

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    const Quad* const own =
        quads + std::uint64_t{thread.block.x} * rows * max_threads + thread.local.x;
    std::uint32_t sum = 0;
    unsigned row = 0;
    const auto next = [&] {
      sum += load(own + std::uint64_t{row} * max_threads);
      row = row + 1 == rows ? 0 : row + 1;
    };
    std::uint64_t left = passes * rows;
    for (; left >= unroll; left -= unroll) {
      NODEBENCH_UNROLL
      for (unsigned u = 0; u < unroll; ++u) next();
    }
    for (; left > 0; --left) next();
    add_to(total, sum);
  }
};

struct alignas(128) Line {
  std::uintptr_t next;
};

/// One cycle through some cache lines, in an order that is random so that no prefetcher can follow
/// it. As a term of SumOf, it links them.
struct Chain {
  Line* lines;
  std::uint64_t count;
  int bits;  ///< of count - 1

  /// The line that is visited `k`-th. Each step permutes the numbers of `bits` bits, and going on
  /// until the number is below `count` makes that a permutation of the lines.
  NODEBENCH_HOST_DEVICE Line* line(std::uint64_t k) const {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    k %= count;
    do {
      for (int round = 0; round < 4; ++round) {
        k = (k * 0xbf58476d1ce4e5b9 + 0x9e3779b97f4a7c15) & mask;
        k ^= k >> (bits / 2 + 1);
      }
    } while (k >= count);
    return lines + k;
  }

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t k) const {
    line(k)->next = reinterpret_cast<std::uintptr_t>(line(k + 1));
    return 0;
  }
};

inline Chain chain_through(Line* lines, std::uint64_t count) {
  return {lines, count, static_cast<int>(std::bit_width(count - 1))};
}

/// One thread makes `loads` dependent loads.
struct Chase {
  const Line* start;
  std::uint64_t loads;
  std::uint64_t* end;  ///< gets the address that it arrives at

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& /*thread*/) const {
    auto address = reinterpret_cast<std::uintptr_t>(start);
#ifdef __CUDA_ARCH__
#pragma unroll 32
    for (std::uint64_t i = 0; i < loads; ++i) {
      address = __ldca(reinterpret_cast<const unsigned long long*>(address));
    }
#else
    for (std::uint64_t i = 0; i < loads; ++i) address = std::bit_cast<const Line*>(address)->next;
#endif
    *end = address;
  }
};

}  // namespace nodebench::gpu
