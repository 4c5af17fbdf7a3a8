// Horizontal diffusion and advection along contiguous runs, for every SIMD target.

#include "harness/simd.hpp"
#include "stencil/cpu/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stencil/cpu/simd_horizontal.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "stencil/cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace nodebench::stencil::cpu::HWY_NAMESPACE {
#if NODEBENCH_SIMD_TARGET
namespace {

/// The limited gradient between c and d, of six points in a row, in units of 49/36 / h.
template <class T>
HWY_INLINE Vec<T> face(Vec<T> a, Vec<T> b, Vec<T> c, Vec<T> d, Vec<T> e, Vec<T> f) {
  const Tag<T> tag;
  const auto difference = Sub(d, c);
  const auto gradient = MulAdd(Set(tag, T(2. / 245)), Sub(f, a),
                               MulAdd(Set(tag, T(-5. / 49)), Sub(e, b), difference));
  return IfThenZeroElse(Lt(Mul(gradient, difference), Zero(tag)), gradient);
}

/// The seven points of a stencil along one axis. Two pointers and a stride reach them all; left to
/// itself, GCC keeps an offset for each point and runs out of registers.
template <class T, bool contiguous>
class Line {
 public:
  HWY_INLINE Line(const T* centre, Index stride)
      : stride_(stride), low_(centre - 3 * stride), high_(centre + stride) {
    asm("" : "+r"(low_), "+r"(high_));
  }
  HWY_INLINE Vec<T> operator[](int n) const {
    return load_once(n < 0 ? low_ + (n + 3) * stride_ : high_ + (n - 1) * stride_);
  }

 private:
  Index stride_;
  const T* low_;
  const T* high_;
};

template <class T>
class Line<T, true> {
 public:
  HWY_INLINE Line(const T* centre, Index /*stride*/) : centre_(centre) {}
  HWY_INLINE Vec<T> operator[](int n) const { return load_once(centre_ + n); }

 private:
  const T* centre_;
};

template <class T, bool contiguous>
HWY_INLINE Vec<T> divergence(const Line<T, contiguous>& f, Vec<T> centre) {
  const auto m2 = f[-2];
  const auto m1 = f[-1];
  const auto p1 = f[1];
  const auto p2 = f[2];
  return Sub(face<T>(m2, m1, centre, p1, p2, f[3]), face<T>(f[-3], m2, m1, centre, p1, p2));
}

/// The upwind term times 60 h, as wind * centred part + |wind| * damping part: no lane has to
/// choose a side, and half of the work goes to the adders.
template <class T, bool contiguous>
HWY_INLINE Vec<T> upwind(const Line<T, contiguous>& f, Vec<T> centre, Vec<T> wind) {
  const Tag<T> tag;
  auto before = f[-3];
  auto after = f[3];
  auto centred = Sub(after, before);
  auto damping = MulSub(Set(tag, T{20}), centre, Add(after, before));
  before = f[-2];
  after = f[2];
  centred = MulAdd(Set(tag, T{-9}), Sub(after, before), centred);
  damping = MulAdd(Set(tag, T{6}), Add(after, before), damping);
  before = f[-1];
  after = f[1];
  centred = MulAdd(Set(tag, T{45}), Sub(after, before), centred);
  damping = MulAdd(Set(tag, T{-15}), Add(after, before), damping);
  return MulAdd(Abs(wind), damping, Mul(wind, centred));
}

template <class T, bool along_i>
void diffuse(const Runs<T>& runs) {
  const Tag<T> tag;
  const Runs<T> r = runs;
  const auto lanes = static_cast<Index>(Lanes(tag));
  const auto x_factor = Set(tag, r.x_factor * T(49. / 36));
  const auto y_factor = Set(tag, r.y_factor * T(49. / 36));
  for (Index start = 0; start < r.count * r.pitch; start += r.pitch) {
    for (Index n = start; n < start + r.length; n += lanes) {
      const T* f = r.in + n;
      __builtin_prefetch(f + 3 * std::max(r.i_stride, r.j_stride) + r.ahead, 0, 2);
      __builtin_prefetch(r.out + n + r.ahead, 0, 2);
      const auto centre = load_once(f);
      const auto x = divergence(Line<T, along_i>(f, r.i_stride), centre);
      const auto y = divergence(Line<T, false>(f, r.j_stride), centre);
      Store(Add(centre, MulAdd(x_factor, x, Mul(y_factor, y))), tag, r.out + n);
    }
  }
}

template <class T, bool along_i>
void advect(const Runs<T>& runs) {
  const Tag<T> tag;
  const Runs<T> r = runs;
  const auto lanes = static_cast<Index>(Lanes(tag));
  const auto x_factor = Set(tag, r.x_factor / 60);
  const auto y_factor = Set(tag, r.y_factor / 60);
  for (Index start = 0; start < r.count * r.pitch; start += r.pitch) {
    for (Index n = start; n < start + r.length; n += lanes) {
      const T* f = r.in + n;
      __builtin_prefetch(f + 3 * std::max(r.i_stride, r.j_stride) + r.ahead, 0, 2);
      __builtin_prefetch(r.u + n + r.ahead, 0, 2);
      __builtin_prefetch(r.v + n + r.ahead, 0, 2);
      const auto centre = load_once(f);
      const auto x = upwind(Line<T, along_i>(f, r.i_stride), centre, load_once(r.u + n));
      const auto y = upwind(Line<T, false>(f, r.j_stride), centre, load_once(r.v + n));
      Store(NegMulAdd(y_factor, y, NegMulAdd(x_factor, x, Load(tag, r.base + n))), tag, r.out + n);
    }
  }
}

template <class T>
void diffuse_runs(const Runs<T>& runs) {
  runs.i_stride == 1 ? diffuse<T, true>(runs) : diffuse<T, false>(runs);
}

template <class T>
void advect_runs(const Runs<T>& runs) {
  runs.i_stride == 1 ? advect<T, true>(runs) : advect<T, false>(runs);
}

template <class T>
HorizontalKernels<T> horizontal_kernels() {
  return {diffuse_runs<T>, advect_runs<T>};
}

}  // namespace
#endif
}  // namespace nodebench::stencil::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nodebench::stencil::cpu {

template <class T>
HorizontalKernels<T> simd_horizontal_kernels(Isa isa) {
  return NODEBENCH_CHOOSE(HorizontalKernels<T>(*)(), isa, horizontal_kernels<T>)();
}

template HorizontalKernels<float> simd_horizontal_kernels(Isa);
template HorizontalKernels<double> simd_horizontal_kernels(Isa);

}  // namespace nodebench::stencil::cpu
#endif
