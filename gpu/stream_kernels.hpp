#pragma once

#include <array>
#include <cstdint>

#include "gpu/payload_kernels.hpp"
#include "gpu/total.hpp"
#include "kernels/ops.hpp"

namespace nodebench::gpu {

/// The widest access of one thread.
template <class T>
struct alignas(16) Pack {
  std::array<T, 16 / sizeof(T)> lanes;
};

template <class T>
struct Arrays {
  Pack<T>* a;
  const Pack<T>* b;
  const Pack<T>* c;
  std::uint64_t packs;
  T scalar;
  std::uint64_t* total;
};

inline constexpr unsigned stream_threads = 256;
inline constexpr unsigned stream_unroll = 4;

/// A block takes tiles of `stream_unroll` packs a thread. All the loads of a tile come before its
/// first store: one access a thread is too little in flight to fill HBM.
template <class T, Op op>
struct Streaming {
  static constexpr int max_threads = stream_threads;
  static constexpr int loads = traits_of(op).loads;
  static constexpr bool stores = traits_of(op).stores > 0;

  Arrays<T> arrays;

  /// Packs `first`, `first + step`, ... below `end`. Returns their sum, if it is such a kernel.
  template <unsigned count>
  NODEBENCH_HOST_DEVICE std::uint64_t tile(std::uint64_t first, unsigned step,
                                           std::uint64_t end) const {
    std::array<Pack<T>, count> b{};
    std::array<Pack<T>, count> c{};
    NODEBENCH_UNROLL
    for (std::uint64_t u = 0; u < count; ++u) {
      if (loads > 0 && first + u * step < end) b[u] = arrays.b[first + u * step];
      if (loads > 1 && first + u * step < end) c[u] = arrays.c[first + u * step];
    }
    T sum = 0;
    NODEBENCH_UNROLL
    for (std::uint64_t u = 0; u < count; ++u) {
      Pack<T> a;
      NODEBENCH_UNROLL
      for (unsigned lane = 0; lane < a.lanes.size(); ++lane) {
        a.lanes[lane] = result_of(op, b[u].lanes[lane], c[u].lanes[lane], arrays.scalar);
        if (!stores) sum += a.lanes[lane];
      }
      if (stores && first + u * step < end) arrays.a[first + u * step] = a;
    }
    return static_cast<std::uint64_t>(sum);
  }

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    constexpr std::uint64_t tile_packs = std::uint64_t{stream_threads} * stream_unroll;
    std::uint64_t sum = 0;
    for (std::uint64_t first = thread.block.x * tile_packs + thread.local.x; first < arrays.packs;
         first += thread.blocks.x * tile_packs) {
      sum += tile<stream_unroll>(first, stream_threads, arrays.packs);
    }
    if (!stores) add_to(arrays.total, sum);
  }
};

/// Element `i` of input number `array`: a random whole number, so small that every result and the
/// sum of a tile are exact, with or without fused multiply-add.
template <class T>
NODEBENCH_HOST_DEVICE std::uint64_t input_of(int array, std::uint64_t i) {
  return 1 + (random_word(array, i) >> (sizeof(T) == 4 ? 54 : 40));
}

template <class T>
struct WriteInput {
  T* elements;
  int array;

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t i) const {
    elements[i] = static_cast<T>(input_of<T>(array, i));
    return 0;
  }
};

/// Sums to the number of right elements of `a`; without `a`, to the right total of one pass.
template <class T>
struct CheckStream {
  Op op;
  const T* a;
  std::uint64_t scalar;

  NODEBENCH_HOST_DEVICE std::uint64_t operator()(std::uint64_t i) const {
    const std::uint64_t right = result_of(op, input_of<T>(0, i), input_of<T>(1, i), scalar);
    if (a == nullptr) return right;
    return a[i] == static_cast<T>(right) ? 1 : 0;
  }
};

}  // namespace nodebench::gpu
