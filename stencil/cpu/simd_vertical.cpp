// The column solves and the transposition that kfirst needs for them, for every SIMD target.

#include "harness/simd.hpp"
#include "stencil/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stencil/cpu/simd_vertical.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stencil/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace nodebench::stencil::cpu::HWY_NAMESPACE {
#if NODEBENCH_SIMD_TARGET
namespace {

/// Each level of a solve waits for the division of the level before, so several vectors of columns
/// are solved at once; enough of them also to use all of a cache line.
constexpr int vectors_at_once = HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3 ? 2 : 4;

/// A value for each of `count` vectors of columns, carried from level to level.
template <class T, int count>
class Carried {
 public:
#if HWY_HAVE_SCALABLE
  // SVE vectors cannot be members.
  HWY_INLINE Vec<T> operator[](int n) const { return LoadU(Tag<T>(), values_[n].data()); }
  HWY_INLINE void set(int n, Vec<T> value) { StoreU(value, Tag<T>(), values_[n].data()); }

 private:
  std::array<std::array<T, line_bytes / sizeof(T)>, count> values_;
#else
  HWY_INLINE Vec<T> operator[](int n) const { return values_[n]; }
  HWY_INLINE void set(int n, Vec<T> value) { values_[n] = value; }

 private:
  std::array<Vec<T>, count> values_;
#endif
};

// A row, with -1/2 of the change as the unknown and F[k] = w[k] (f[k] - f[k-1]), is
// -w[k] x[k-1] + (sigma + w[k] - w[k+1]) x[k] + w[k+1] x[k+1] = F[k] + F[k+1].
// Off the diagonal that is antisymmetric, so the weight of level k in w[0] x[0] is (-1)^k w[k]
// z[k-1], which the elimination needs anyway. The sums change sign at each level instead.
template <class T, int count>
HWY_INLINE void advect(const Strip<T>& strip, Index first, T sigma_value) {
  const Tag<T> tag;
  const auto lanes = static_cast<Index>(Lanes(tag));
  const Index s = strip.stride;
  const Index top = (strip.nz - 1) * s;
  const T* f = strip.in + first;
  const T* w = strip.w + first;
  T* out = strip.out + first;
  T* saved = strip.scratch;
  const Upcoming<T> upcoming = strip.upcoming;
  const auto sigma = Set(tag, sigma_value);
  const auto one = Set(tag, T{1});
  const auto two = Set(tag, T{2});

  Carried<T, count> inverse;  // of the pivot below
  Carried<T, count> right;    // F[k] + w[k] y[k-1]
  Carried<T, count> border;   // w[k] z[k-1]
  Carried<T, count> y_sum;
  Carried<T, count> z_sum;
#pragma GCC unroll 4
  for (int c = 0; c < count; ++c) {
    const Index at = c * lanes;
    inverse.set(c, Zero(tag));
    border.set(c, Load(tag, w + at));
    right.set(c, Mul(border[c], Sub(Load(tag, f + at), Load(tag, f + top + at))));
    y_sum.set(c, right[c]);  // the top row needs F[0] too
    z_sum.set(c, Zero(tag));
  }

  for (Index level = 0, next = 0; level < top; level += s, next += upcoming.stride) {
    for (const T* field : upcoming.fields) {
      for (Index n = 0; n < count * lanes; n += line_bytes / sizeof(T)) {
        __builtin_prefetch(field + next + n, 0, 2);
      }
    }
#pragma GCC unroll 4
    for (int c = 0; c < count; ++c, saved += 3 * lanes) {
      const Index at = level + c * lanes;
      const auto below = load_once(w + at);
      const auto above = load_once(w + at + s);
      inverse.set(c,
                  Div(one, MulAdd(Mul(below, below), inverse[c], Add(sigma, Sub(below, above)))));
      const auto flux = Mul(above, Sub(Load(tag, f + at + s), Load(tag, f + at)));
      const auto y = Mul(Add(right[c], flux), inverse[c]);
      const auto z = Mul(border[c], inverse[c]);
      Store(y, tag, saved);
      Store(z, tag, saved + lanes);
      Store(Mul(above, inverse[c]), tag, saved + 2 * lanes);  // -n
      y_sum.set(c, MulSub(border[c], y, y_sum[c]));
      z_sum.set(c, MulSub(border[c], z, z_sum[c]));
      right.set(c, MulAdd(above, y, flux));
      border.set(c, Mul(above, z));
    }
  }

  const auto sign = Set(tag, strip.nz % 2 == 0 ? T{1} : T{-1});
  Carried<T, count> x_top;
#pragma GCC unroll 4
  for (int c = 0; c < count; ++c) {
    const Index at = top + c * lanes;
    const auto below = Load(tag, w + at);
    const auto pivot =
        MulAdd(Mul(below, below), inverse[c], Add(sigma, Sub(below, Load(tag, w + c * lanes))));
    x_top.set(c, Div(NegMulAdd(sign, y_sum[c], right[c]),
                     MulAdd(sign, Sub(z_sum[c], border[c]), Sub(pivot, border[c]))));
    Store(NegMulAdd(two, x_top[c], Load(tag, out + at)), tag, out + at);
  }

  Carried<T, count> x = x_top;
  for (Index level = top - s; level >= 0; level -= s) {
    saved -= 3 * count * lanes;
#pragma GCC unroll 4
    for (int c = 0; c < count; ++c) {
      const T* row = saved + 3 * c * lanes;
      T* target = out + level + c * lanes;
      x.set(c, NegMulAdd(Load(tag, row + 2 * lanes), x[c],
                         MulAdd(Load(tag, row + lanes), x_top[c], Load(tag, row))));
      Store(NegMulAdd(two, x[c], Load(tag, target)), tag, target);
    }
  }
}

template <class T, int count>
HWY_INLINE void diffuse(const Strip<T>& strip, Index first, const DiffusionFactors<T>& factors) {
  const Tag<T> tag;
  const auto lanes = static_cast<Index>(Lanes(tag));
  const Index s = strip.stride;
  const Index top = (strip.nz - 1) * s;
  T* f = strip.out + first;
  T* saved = strip.scratch;
  const auto* factor = factors.levels.data();
  const auto two = Set(tag, T{2});

  Carried<T, count> slope;
  Carried<T, count> y;
  Carried<T, count> y_sum;
#pragma GCC unroll 4
  for (int c = 0; c < count; ++c) {
    slope.set(c, Sub(Load(tag, f + c * lanes), Load(tag, f + top + c * lanes)));
    y.set(c, Zero(tag));
    y_sum.set(c, slope[c]);  // the top row needs this slope too
  }

  for (Index level = 0; level < top; level += s, ++factor) {
    const auto n = Set(tag, factor->n);
    const auto weight = Set(tag, factor->weight);
#pragma GCC unroll 4
    for (int c = 0; c < count; ++c, saved += lanes) {
      const T* here = f + level + c * lanes;
      const auto above = Sub(Load(tag, here + s), Load(tag, here));
      y.set(c, MulAdd(n, y[c], Mul(n, Sub(above, slope[c]))));
      y_sum.set(c, MulAdd(weight, y[c], y_sum[c]));
      slope.set(c, above);
      Store(y[c], tag, saved);
    }
  }

  Carried<T, count> x_top;
#pragma GCC unroll 4
  for (int c = 0; c < count; ++c) {
    T* target = f + top + c * lanes;
    x_top.set(c, Mul(Set(tag, factors.top), Add(Sub(y[c], slope[c]), y_sum[c])));
    Store(MulAdd(two, x_top[c], Load(tag, target)), tag, target);
  }

  Carried<T, count> x = x_top;
  for (Index level = top - s; level >= 0; level -= s) {
    --factor;
    saved -= count * lanes;
    const auto n = Set(tag, factor->n);
    const auto z = Set(tag, factor->z);
#pragma GCC unroll 4
    for (int c = 0; c < count; ++c) {
      T* target = f + level + c * lanes;
      x.set(c, MulAdd(n, x[c], MulAdd(z, x_top[c], Load(tag, saved + c * lanes))));
      Store(MulAdd(two, x[c], Load(tag, target)), tag, target);
    }
  }
}

template <class T>
void advect_strip(const Strip<T>& strip, T sigma) {
  const int lanes = Lanes(Tag<T>());
  if (strip.width == vectors_at_once * lanes) return advect<T, vectors_at_once>(strip, 0, sigma);
  for (int first = 0; first < strip.width; first += lanes) advect<T, 1>(strip, first, sigma);
}

template <class T>
void diffuse_strip(const Strip<T>& strip, const DiffusionFactors<T>& factors) {
  const int lanes = Lanes(Tag<T>());
  if (strip.width == vectors_at_once * lanes) return diffuse<T, vectors_at_once>(strip, 0, factors);
  for (int first = 0; first < strip.width; first += lanes) diffuse<T, 1>(strip, first, factors);
}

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

template <class T>
void transpose(const T* source, Index source_stride, T* target, Index target_stride, int rows,
               int columns) {
  const Tag<T> tag;
  constexpr Index block = 16 / sizeof(T);
  const auto lanes = static_cast<Index>(Lanes(tag));
  for (Index row = 0; row < rows; row += lanes) {
    for (Index column = 0; column < columns; column += block) {
      const T* in = source + row * source_stride + column;
      T* out = target + column * target_stride + row;
      const auto a = load_blocks(tag, in, block * source_stride);
      const auto b = load_blocks(tag, in + source_stride, block * source_stride);
      if constexpr (block == 2) {
        Store(InterleaveLower(tag, a, b), tag, out);
        Store(InterleaveUpper(tag, a, b), tag, out + target_stride);
      } else {
        const auto c = load_blocks(tag, in + 2 * source_stride, block * source_stride);
        const auto d = load_blocks(tag, in + 3 * source_stride, block * source_stride);
        const auto ac_low = InterleaveLower(tag, a, c);
        const auto bd_low = InterleaveLower(tag, b, d);
        const auto ac_high = InterleaveUpper(tag, a, c);
        const auto bd_high = InterleaveUpper(tag, b, d);
        Store(InterleaveLower(tag, ac_low, bd_low), tag, out);
        Store(InterleaveUpper(tag, ac_low, bd_low), tag, out + target_stride);
        Store(InterleaveLower(tag, ac_high, bd_high), tag, out + 2 * target_stride);
        Store(InterleaveUpper(tag, ac_high, bd_high), tag, out + 3 * target_stride);
      }
    }
  }
}

template <class T>
VerticalKernels<T> vertical_kernels() {
  const int lanes = Lanes(Tag<T>());
  return {lanes, vectors_at_once * lanes, advect_strip<T>, diffuse_strip<T>, transpose<T>};
}

}  // namespace
#endif
}  // namespace nodebench::stencil::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nodebench::stencil::cpu {

template <class T>
VerticalKernels<T> simd_vertical_kernels(Isa isa) {
  return NODEBENCH_CHOOSE(VerticalKernels<T>(*)(), isa, vertical_kernels<T>)();
}

template VerticalKernels<float> simd_vertical_kernels(Isa);
template VerticalKernels<double> simd_vertical_kernels(Isa);

}  // namespace nodebench::stencil::cpu
#endif
