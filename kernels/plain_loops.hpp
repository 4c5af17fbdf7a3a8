#pragma once

#include <algorithm>

#include "kernels/kernels.hpp"

namespace nodebench::kernels {

/// One pass over the elements from `first` on, as plain loops: all of `--isa compiler`, and the
/// remainder that does not fill a SIMD kernel's vectors.
template <Op Operation, class T>
inline std::uint64_t plain_pass(const Arrays& arrays, std::size_t first, std::int64_t pass) {
  constexpr OpTraits kernel = traits_of(Operation);
  T* __restrict a = static_cast<T*>(arrays.a);
  const T* __restrict b = static_cast<const T*>(arrays.b);
  const T* __restrict c = static_cast<const T*>(arrays.c);
  const std::size_t end = arrays.elements;

  if constexpr (Operation == Op::read) {
    using Word [[gnu::may_alias]] = std::uint32_t;
    const Word* words = static_cast<const Word*>(arrays.b);
    std::uint32_t sum = 0;
    for (std::size_t i = first * sizeof(T) / 4; i < end * sizeof(T) / 4; ++i) sum += words[i];
    return sum;
  } else if constexpr (Operation == Op::dot) {
    std::uint64_t total = 0;
    for (std::size_t block = first; block < end; block += dot_block) {
      const std::size_t block_end = std::min(end, block + dot_block);
      T sum = 0;
#pragma omp simd reduction(+ : sum)
      for (std::size_t i = block; i < block_end; ++i) sum += b[i] * c[i];
      total += static_cast<std::uint64_t>(sum);
    }
    return total;
  } else {
    static_assert(kernel.stores > 0, "a kernel that sums needs its loop here and in SimdLoop");
    const T s = scalar_of<T>(pass);
    for (std::size_t i = first; i < end; ++i) {
      a[i] = result_of<T>(Operation, kernel.loads > 0 ? b[i] : 0, kernel.loads > 1 ? c[i] : 0, s);
    }
    return 0;
  }
}

}  // namespace nodebench::kernels
