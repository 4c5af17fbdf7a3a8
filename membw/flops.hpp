#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "harness/case.hpp"
#include "kernels/kernels.hpp"

namespace nodebench::membw {

using kernels::Arrays;

/// A read of one array with `fmas` multiply-adds for each element.
struct Flops {
  Type type = Type::f64;
  Isa isa = Isa::compiler;
  int fmas = 1024;
  std::optional<std::uint64_t> array_bytes{};  ///< none: so few that only arithmetic counts
};

/// Every target's vectors and chains divide an array of a multiple of so many elements.
inline constexpr std::size_t flops_grain = 1536;

/// A chain makes at most so many additions before its sum moves to an integer. With elements of at
/// most 3, all of a grain's chains then still add up exactly in a float.
inline constexpr std::size_t flops_block = 8192;

/// Each multiply-add adds one to a sum, but an element's first adds the element. So the result
/// is the sum of (element + fmas - 1) over all passes, and shows any operation that was left out.
using FlopsFunction = std::uint64_t (*)(const Arrays& arrays, int fmas, std::int64_t passes);

FlopsFunction flops_function(Type type, Isa isa);
FlopsFunction plain_flops(Type type);

/// 1, where the compiler cannot see it.
template <class T>
T opaque_one() {
  volatile T one = 1;
  return one;
}

Case flops_case(CaseName name, const Flops& flops, const Placement& placement);

/// Runs `function` and holds it to that result.
std::unique_ptr<Workload> make_flops_workload(const Flops& flops, const Placement& placement,
                                              FlopsFunction function);

}  // namespace nodebench::membw
