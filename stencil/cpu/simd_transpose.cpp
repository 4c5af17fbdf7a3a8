// The transposition that takes the columns of kfirst to the solves and back, for every SIMD target.

#include "harness/simd.hpp"
#include "stencil/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stencil/cpu/simd_transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stencil/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace nodebench::stencil::cpu::HWY_NAMESPACE {
#if NODEBENCH_SIMD_TARGET
namespace {

/// A vector whose 128-bit blocks come from places `stride` apart. Loads can do this much of a
/// transposition, and leave only shuffles within blocks, which are cheap on every target.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_blocks(D tag, const T* source, Index stride) {
  constexpr std::size_t block = 16 / sizeof(T);
#if HWY_HAVE_SCALABLE
  auto result = LoadDup128(tag, source);
  for (std::size_t done = block; done < Lanes(tag); done += block) {
    source += stride;
    result = IfThenElse(FirstN(tag, done), result, LoadDup128(tag, source));
  }
  return result;
#else
  if constexpr (MaxLanes(D()) == block) {
    return Load(tag, source);
  } else {
    const hn::Half<D> half;
    constexpr Index blocks = MaxLanes(D()) / block / 2;
    return Combine(tag, load_blocks(half, source + blocks * stride, stride),
                   load_blocks(half, source, stride));
  }
#endif
}

template <bool adds, class D, class T>
HWY_INLINE void put(hn::Vec<D> value, D tag, T* target) {
  if constexpr (adds) value = Add(value, Load(tag, target));
  Store(value, tag, target);
}

/// Within each 128-bit block, a transposition of 2 x 2 or 4 x 4 values.
#if HWY_HAVE_SCALABLE
// SVE has instructions for this, but none for Highway's interleaving within blocks.
template <bool adds, class D, class V, class T>
HWY_INLINE void store_transposed(D tag, V a, V b, T* out, Index stride) {
  put<adds>(svtrn1(a, b), tag, out);
  put<adds>(svtrn2(a, b), tag, out + stride);
}

template <bool adds, class D, class V, class T>
HWY_INLINE void store_transposed(D tag, V a, V b, V c, V d, T* out, Index stride) {
  const auto ab_even = svreinterpret_f64(svtrn1(a, b));
  const auto cd_even = svreinterpret_f64(svtrn1(c, d));
  const auto ab_odd = svreinterpret_f64(svtrn2(a, b));
  const auto cd_odd = svreinterpret_f64(svtrn2(c, d));
  put<adds>(svreinterpret_f32(svtrn1(ab_even, cd_even)), tag, out);
  put<adds>(svreinterpret_f32(svtrn1(ab_odd, cd_odd)), tag, out + stride);
  put<adds>(svreinterpret_f32(svtrn2(ab_even, cd_even)), tag, out + 2 * stride);
  put<adds>(svreinterpret_f32(svtrn2(ab_odd, cd_odd)), tag, out + 3 * stride);
}
#else
template <bool adds, class D, class V, class T>
HWY_INLINE void store_transposed(D tag, V a, V b, T* out, Index stride) {
  put<adds>(InterleaveLower(tag, a, b), tag, out);
  put<adds>(InterleaveUpper(tag, a, b), tag, out + stride);
}

template <bool adds, class D, class V, class T>
HWY_INLINE void store_transposed(D tag, V a, V b, V c, V d, T* out, Index stride) {
  store_transposed<adds>(tag, InterleaveLower(tag, a, c), InterleaveLower(tag, b, d), out, stride);
  store_transposed<adds>(tag, InterleaveUpper(tag, a, c), InterleaveUpper(tag, b, d),
                         out + 2 * stride, stride);
}
#endif

template <class T, bool adds>
void transpose(const T* source, Index source_stride, T* target, Index target_stride, int rows,
               int columns) {
  const Tag<T> tag;
  constexpr Index block = 16 / sizeof(T);
  const auto lanes = static_cast<Index>(Lanes(tag));
  const Index block_stride = block * source_stride;
  for (Index row = 0; row < rows; row += lanes) {
    for (Index column = 0; column < columns; column += block) {
      const T* in = source + row * source_stride + column;
      T* out = target + column * target_stride + row;
      const auto a = load_blocks(tag, in, block_stride);
      const auto b = load_blocks(tag, in + source_stride, block_stride);
      if constexpr (block == 2) {
        store_transposed<adds>(tag, a, b, out, target_stride);
      } else {
        store_transposed<adds>(tag, a, b, load_blocks(tag, in + 2 * source_stride, block_stride),
                               load_blocks(tag, in + 3 * source_stride, block_stride), out,
                               target_stride);
      }
    }
  }
}

template <class T>
Transpose<T> transposition(bool adds) {
  return adds ? transpose<T, true> : transpose<T, false>;
}

}  // namespace
#endif
}  // namespace nodebench::stencil::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nodebench::stencil::cpu {

template <class T>
Transpose<T> simd_transpose(Isa isa, bool adds) {
  return NODEBENCH_CHOOSE(Transpose<T>(*)(bool), isa, transposition<T>)(adds);
}

template Transpose<float> simd_transpose(Isa, bool);
template Transpose<double> simd_transpose(Isa, bool);

}  // namespace nodebench::stencil::cpu
#endif
