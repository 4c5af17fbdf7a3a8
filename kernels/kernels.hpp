#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "harness/isa.hpp"
#include "kernels/ops.hpp"

namespace nodebench::kernels {

enum class Stores { regular, streaming };

/// The scalar of a pass. It changes, so that what a pass leaves tells which one it was.
template <class T>
constexpr T scalar_of(std::int64_t pass) {
  return static_cast<T>(2 + pass % 5);
}

/// `dot` sums this many products in the element type before it moves them to a 64-bit integer.
inline constexpr std::size_t dot_block = 4096;

/// Each starts on a 256-byte boundary.
struct Arrays {
  void* a = nullptr;
  const void* b = nullptr;
  const void* c = nullptr;
  std::size_t elements = 0;
};

/// Makes `passes` passes over the arrays. `dot` returns the sum of all its products, and `read` the
/// sum of all it read as 32-bit words, modulo 2^32: integer additions keep up with any cache.
using KernelFunction = std::uint64_t (*)(const Arrays& arrays, std::int64_t passes);

/// Isa::compiler has only regular stores.
KernelFunction kernel_function(Op op, Type type, Stores stores, Isa isa);
KernelFunction plain_kernel(Op op, Type type);

/// `Loop<op, Args...>::run`, for an `op` known only at run time.
template <template <Op, class...> class Loop, class... Args>
KernelFunction instantiate(Op op) {
  return [op]<std::size_t... Index>(std::index_sequence<Index...>) {
    constexpr std::array<KernelFunction, ops.size()> table{&Loop<ops[Index].op, Args...>::run...};
    return table[static_cast<std::size_t>(op)];
  }(std::make_index_sequence<ops.size()>());
}

/// Keeps the compiler from merging passes, which would be free to do with unchanged inputs.
inline void end_pass() { asm volatile("" ::: "memory"); }

}  // namespace nodebench::kernels
