#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace nodebench {

// The STREAM-style kernels, whose bytes and flops count alike on CPUs and GPUs. A new one is a
// name, a row and a formula here, and the formula in vectors in simd_kernels.cpp.

enum class Type { f32, f64 };

constexpr std::size_t size_of(Type type) { return type == Type::f32 ? 4 : 8; }

enum class Op { copy, scale, add, triad, write, read, dot };

struct OpTraits {
  Op op;
  std::string_view name;
  int loads;   ///< arrays read: b, then c
  int stores;  ///< 1 if it writes a; otherwise it gives a sum
  int flops;   ///< for each element

  constexpr int arrays() const { return loads + stores; }
};

inline constexpr std::array ops{
    OpTraits{Op::copy, "copy", 1, 1, 0},   OpTraits{Op::scale, "scale", 1, 1, 1},
    OpTraits{Op::add, "add", 2, 1, 1},     OpTraits{Op::triad, "triad", 2, 1, 2},
    OpTraits{Op::write, "write", 0, 1, 0}, OpTraits{Op::read, "read", 1, 0, 0},
    OpTraits{Op::dot, "dot", 2, 0, 2},
};

/// What one element gives: the value to store in a, or to sum.
template <class T>
constexpr T result_of(Op op, T b, T c, T s) {
  switch (op) {
    case Op::copy:
    case Op::read:
      return b;
    case Op::scale:
      return s * b;
    case Op::add:
      return b + c;
    case Op::triad:
      return b + s * c;
    case Op::write:
      return s;
    case Op::dot:
      return b * c;
  }
  __builtin_unreachable();
}

constexpr OpTraits traits_of(Op op) { return ops[static_cast<std::size_t>(op)]; }

// Reaching the end of result_of is no constant expression.
static_assert(std::ranges::all_of(ops,
                                  [](const OpTraits& row) {
                                    result_of(row.op, 1, 1, 1);
                                    return traits_of(row.op).name == row.name;
                                  }),
              "each kernel needs a formula, and its row must be in the order of Op");

}  // namespace nodebench
