#pragma once

// A Highway kernel file includes this before any Highway header:
//
//   #include "harness/simd.hpp"
//   #undef HWY_TARGET_INCLUDE
//   #define HWY_TARGET_INCLUDE "kernels/simd_kernels.cpp"
//   #include <hwy/foreach_target.h>
//   #include <hwy/highway.h>
//   #if NODEBENCH_SIMD_TARGET ... kernels in HWY_NAMESPACE ... #endif
//   #if HWY_ONCE ... NODEBENCH_CHOOSE(Function*, isa, kernel) ... #endif

#include <initializer_list>
#include <stdexcept>
#include <utility>

#include "harness/isa.hpp"

// Only the targets that Isa names: the variants of them add nothing that our kernels use.
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_SVE2 | HWY_SVE | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

/// False in Highway's pass for its emulated fallback, whose place Isa::compiler takes.
#define NODEBENCH_SIMD_TARGET (HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR)

/// HWY_NAMESPACE::function as compiled for `isa`, which must be available and not Isa::compiler.
/// Highway's own dispatch keeps the choice in a global that its other calls reset.
#define NODEBENCH_CHOOSE(Pointer, isa, function)                                                   \
  ::nodebench::choose_target<Pointer>(isa, {{::nodebench::Isa::avx512, HWY_CHOOSE_AVX3(function)}, \
                                            {::nodebench::Isa::avx2, HWY_CHOOSE_AVX2(function)},   \
                                            {::nodebench::Isa::sse4, HWY_CHOOSE_SSE4(function)},   \
                                            {::nodebench::Isa::sve2, HWY_CHOOSE_SVE2(function)},   \
                                            {::nodebench::Isa::sve, HWY_CHOOSE_SVE(function)},     \
                                            {::nodebench::Isa::neon, HWY_CHOOSE_NEON(function)}})

namespace nodebench {

template <class Pointer>
Pointer choose_target(Isa isa, std::initializer_list<std::pair<Isa, Pointer>> table) {
  for (const auto& [target, function] : table) {
    if (target == isa && function != nullptr) return function;
  }
  throw std::logic_error("this build has no kernel for " + to_string(isa));
}

}  // namespace nodebench
