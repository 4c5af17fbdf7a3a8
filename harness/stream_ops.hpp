#pragma once

// The STREAM-style kernels, whose bytes and flops count alike on CPUs and GPUs.

#include <array>
#include <cstddef>
#include <string_view>

namespace nodebench {

enum class Op { copy, scale, add, triad, write, read, dot };

struct OpTraits {
  Op op;
  std::string_view name;
  int loads;   ///< arrays read: b, then c
  int stores;  ///< 1 if it writes a; otherwise it gives a sum
  int flops;   ///< for each element

  constexpr int arrays() const { return loads + stores; }
};

/// In the order of Op.
inline constexpr std::array<OpTraits, 7> ops{{
    {Op::copy, "copy", 1, 1, 0},
    {Op::scale, "scale", 1, 1, 1},
    {Op::add, "add", 2, 1, 1},
    {Op::triad, "triad", 2, 1, 2},
    {Op::write, "write", 0, 1, 0},
    {Op::read, "read", 1, 0, 0},
    {Op::dot, "dot", 2, 0, 2},
}};

constexpr OpTraits traits_of(Op op) { return ops[static_cast<std::size_t>(op)]; }

}  // namespace nodebench
