// The multiply-add kernel, compiled once for each SIMD target.

#include <algorithm>
#include <utility>

#include "harness/simd.hpp"
#include "membw/flops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "membw/simd_flops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#if NODEBENCH_SIMD_TARGET
HWY_BEFORE_NAMESPACE();
namespace nodebench::membw::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Independent sums: more than pipes times latency (16 on Neoverse V2), and all in registers.
constexpr std::size_t chains = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4 ? 12 : 24;
/// As in `read`, the chains walk the quarters of the array.
constexpr std::size_t streams = 4;

/// Arm's instruction overwrites its addend, so any other choice of operands costs a copy. Where a
/// target has no fused instruction, the compiler would take `one * one` out of the loop.
template <class V>
HWY_INLINE V add_by_fma(V sum, V one, V term) {
  return HWY_ARCH_ARM ? hn::MulAdd(one, term, sum) : hn::MulAdd(sum, one, term);
}

/// The sums are parameters because SVE vectors cannot be in an array.
template <class T, std::size_t... Chain, class... Vector>
HWY_INLINE T block_sum(const T* from, const T* end, std::size_t apart, int fmas,
                       std::index_sequence<Chain...> /*chains*/, Vector... sum) {
  const hn::ScalableTag<T> d;
  const std::size_t lanes = hn::Lanes(d);
  const auto one = hn::Set(d, opaque_one<T>());
  for (; from < end; from += chains / streams * lanes) {
    ((sum = add_by_fma(sum, one,
                       hn::Load(d, from + Chain % streams * apart + Chain / streams * lanes))),
     ...);
    for (int fma = 1; fma < fmas; ++fma) ((sum = add_by_fma(sum, one, one)), ...);
  }
  auto total = hn::Zero(d);
  ((total = hn::Add(total, sum)), ...);
  return hn::GetLane(hn::SumOfLanes(d, total));
}

template <class T, std::size_t... Chain>
HWY_INLINE std::uint64_t pass_sum(const Arrays& arrays, int fmas,
                                  std::index_sequence<Chain...> all) {
  const hn::ScalableTag<T> d;
  const T* values = static_cast<const T*>(arrays.b);
  const std::size_t apart = arrays.elements / streams;
  const std::size_t block = flops_block / (fmas + 2) * (chains / streams * hn::Lanes(d));
  std::uint64_t total = 0;
  for (std::size_t first = 0; first < apart; first += block) {
    total += static_cast<std::uint64_t>(
        block_sum(values + first, values + std::min(apart, first + block), apart, fmas, all,
                  (static_cast<void>(Chain), hn::Zero(d))...));
  }
  return total;
}

template <class T>
std::uint64_t simd_loop(const Arrays& arrays, int fmas, std::int64_t passes) {
  std::uint64_t total = 0;
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    total += pass_sum<T>(arrays, fmas, std::make_index_sequence<chains>());
    kernels::end_pass();
  }
  return total;
}

FlopsFunction simd_flops(Type type) {
  return type == Type::f32 ? simd_loop<float> : simd_loop<double>;
}

}  // namespace
}  // namespace nodebench::membw::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace nodebench::membw {

FlopsFunction flops_function(Type type, Isa isa) {
  if (isa == Isa::compiler) return plain_flops(type);
  return NODEBENCH_CHOOSE(FlopsFunction(*)(Type), isa, simd_flops)(type);
}

}  // namespace nodebench::membw
#endif
