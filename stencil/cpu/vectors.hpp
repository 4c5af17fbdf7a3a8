// What the kernel files share. Highway's kind of guard lets it in once for each target.
#if defined(NODEBENCH_STENCIL_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef NODEBENCH_STENCIL_VECTORS
#undef NODEBENCH_STENCIL_VECTORS
#else
#define NODEBENCH_STENCIL_VECTORS
#endif

#include <hwy/highway.h>

#include "stencil/cpu/shape.hpp"

HWY_BEFORE_NAMESPACE();
namespace nodebench::stencil::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// SVE vectors are built-in types, through which a call does not find these.
using hn::Abs, hn::Add, hn::Div, hn::IfThenElse, hn::IfThenZeroElse, hn::Lt, hn::Mul, hn::MulAdd,
    hn::MulSub, hn::NegMulAdd, hn::Sub;

/// The fields are padded for vectors of up to one cache line.
template <class T>
using Tag = hn::CappedTag<T, line_bytes / sizeof(T)>;
template <class T>
using Vec = hn::Vec<Tag<T>>;

/// By default into L2, which can wait for more lines at once than L1.
template <bool into_l1 = false>
HWY_INLINE void prefetch(const void* address) {
  __builtin_prefetch(address, 0, into_l1 ? 3 : 2);
}

/// Loads into a register. On x86, GCC would rather load again for each use, and loads are scarce.
template <class T>
HWY_INLINE Vec<T> load_once(const T* source) {
  auto value = LoadU(Tag<T>(), source);
#if HWY_ARCH_X86 && NODEBENCH_SIMD_TARGET
  asm volatile("" : "+v"(value.raw));
#endif
  return value;
}

}  // namespace nodebench::stencil::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
