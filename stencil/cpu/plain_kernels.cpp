// The kernels as plain loops, for --isa compiler: the same algorithm, vectorised or not as this
// build's compiler sees fit.

#include <algorithm>
#include <array>
#include <cmath>

#include "stencil/cpu/kernels.hpp"

namespace nodebench::stencil::cpu {
namespace {

template <class T>
constexpr int width = line_bytes / sizeof(T);

/// One level of a strip.
template <class T>
using Level = std::array<T, width<T>>;

/// The limited gradient between f[0] and f[s], times the spacing.
template <class T>
inline T face(const T* f, Index s) {
  const T difference = f[s] - f[0];
  const T gradient = T(49. / 36) * difference - T(5. / 36) * (f[2 * s] - f[-s]) +
                     T(1. / 90) * (f[3 * s] - f[-2 * s]);
  return gradient * difference < 0 ? 0 : gradient;
}

/// The upwind term times 60 spacings, as a centred and a damping part, which needs no branch.
template <class T>
inline T upwind(const T* f, Index s, T wind) {
  const T centred = 45 * (f[s] - f[-s]) - 9 * (f[2 * s] - f[-2 * s]) + (f[3 * s] - f[-3 * s]);
  const T damping =
      20 * f[0] - 15 * (f[s] + f[-s]) + 6 * (f[2 * s] + f[-2 * s]) - (f[3 * s] + f[-3 * s]);
  return wind * centred + std::abs(wind) * damping;
}

/// Stores `result` of each place in the runs.
template <class T, class Result>
inline void compute(const Runs<T>& r, Result result) {
  for (Index plane = 0; plane < r.planes; ++plane) {
    for (Index run = 0; run < r.count; ++run) {
      const Index start = plane * r.slow.stride + run * r.pitch;
#pragma omp simd
      for (Index n = start; n < start + r.length; ++n) r.out[n] = result(n);
    }
  }
}

template <class T>
void diffuse_runs(const Runs<T>& runs) {
  const Runs<T> r = runs;
  const auto change = [](const T* f, const Direction<T>& along) {
    return along.factor * (face(f, along.stride) - face(f - along.stride, along.stride));
  };
  compute(r,
          [&](Index n) { return r.in[n] + change(r.in + n, r.fast) + change(r.in + n, r.slow); });
}

template <class T>
void advect_runs(const Runs<T>& runs) {
  const Runs<T> r = runs;
  const T fast_factor = r.fast.factor / 60;
  const T slow_factor = r.slow.factor / 60;
  compute(r, [&](Index n) {
    return r.base[n] - (fast_factor * upwind(r.in + n, r.fast.stride, r.fast.wind[n]) +
                        slow_factor * upwind(r.in + n, r.slow.stride, r.slow.wind[n]));
  });
}

template <class T, bool in_fields>
void advect_strip(const Strip<T>& strip, T sigma) {
  const Index s = strip.stride;
  const Index top = strip.nz - 1;
  const T* f = strip.in;
  const T* w = strip.w;
  Level<T> flux;
  Level<T> n{};
  Level<T> y{};
  Level<T> z;
  Level<T> weight;
  Level<T> y_sum{};
  Level<T> z_sum{};
  z.fill(1);
  weight.fill(1);
  Level<T> wrap_w;
  std::copy_n(w, width<T>, wrap_w.begin());
  for (int c = 0; c < width<T>; ++c) flux[c] = w[c] * (f[c] - f[top * s + c]);
  const Level<T> wrap_flux = flux;
  const auto apply = [](T& target, T x) { target = (in_fields ? target : 0) - 2 * x; };

  for (Index k = 0; k < top; ++k) {
    T* saved = strip.scratch + 3 * k * width<T>;
#pragma omp simd
    for (int c = 0; c < width<T>; ++c) {
      const Index at = k * s + c;
      const T above = w[at + s] * (f[at + s] - f[at]);
      const T inverse = 1 / (sigma + w[at] - w[at + s] - w[at] * n[c]);
      saved[c] = y[c] = (flux[c] + above + w[at] * y[c]) * inverse;
      saved[c + width<T>] = z[c] = w[at] * z[c] * inverse;
      saved[c + 2 * width<T>] = n[c] = -w[at + s] * inverse;
      y_sum[c] += weight[c] * y[c];
      z_sum[c] += weight[c] * z[c];
      weight[c] *= n[c];
      flux[c] = above;
    }
  }

  Level<T> x_top;
  for (int c = 0; c < width<T>; ++c) {
    const T below = w[top * s + c];
    x_top[c] =
        (flux[c] + wrap_flux[c] + below * y[c] - wrap_w[c] * y_sum[c]) /
        (sigma + below - wrap_w[c] - below * (z[c] + n[c]) + wrap_w[c] * (z_sum[c] + weight[c]));
    apply(strip.out[top * s + c], x_top[c]);
  }
  Level<T> x = x_top;
  for (Index k = top - 1; k >= 0; --k) {
    const T* saved = strip.scratch + 3 * k * width<T>;
    T* out = strip.out + k * s;
#pragma omp simd
    for (int c = 0; c < width<T>; ++c) {
      x[c] = saved[c] + saved[c + width<T>] * x_top[c] + saved[c + 2 * width<T>] * x[c];
      apply(out[c], x[c]);
    }
  }
}

template <class T>
void diffuse_strip(const Strip<T>& strip, const DiffusionFactors<T>& factors) {
  const Index s = strip.stride;
  const Index top = strip.nz - 1;
  T* f = strip.out;
  Level<T> slope;
  Level<T> y{};
  Level<T> y_sum{};
  for (int c = 0; c < width<T>; ++c) slope[c] = f[c] - f[top * s + c];
  const Level<T> wrap_slope = slope;

  for (Index k = 0; k < top; ++k) {
    const auto level = factors.levels[k];
    T* saved = strip.scratch + k * width<T>;
#pragma omp simd
    for (int c = 0; c < width<T>; ++c) {
      const T above = f[(k + 1) * s + c] - f[k * s + c];
      saved[c] = y[c] = (above - slope[c] + y[c]) * level.n;
      y_sum[c] += level.weight * y[c];
      slope[c] = above;
    }
  }

  Level<T> x_top;
  for (int c = 0; c < width<T>; ++c) {
    x_top[c] = factors.top * (wrap_slope[c] - slope[c] + y[c] + y_sum[c]);
    f[top * s + c] += 2 * x_top[c];
  }
  Level<T> x = x_top;
  for (Index k = top - 1; k >= 0; --k) {
    const auto level = factors.levels[k];
    const T* saved = strip.scratch + k * width<T>;
#pragma omp simd
    for (int c = 0; c < width<T>; ++c) {
      x[c] = saved[c] + level.z * x_top[c] + level.n * x[c];
      f[k * s + c] += 2 * x[c];
    }
  }
}

template <class T, bool adds>
void transpose(const T* source, Index source_stride, T* target, Index target_stride, int rows,
               int columns) {
  for (Index column = 0; column < columns; ++column) {
    for (Index row = 0; row < rows; ++row) {
      T& value = target[column * target_stride + row];
      value = (adds ? value : 0) + source[row * source_stride + column];
    }
  }
}

}  // namespace

template <class T>
Kernels<T> plain_kernels() {
  return {{diffuse_runs<T>, advect_runs<T>},
          {width<T>, width<T>, advect_strip<T, true>, advect_strip<T, false>, diffuse_strip<T>},
          transpose<T, false>,
          transpose<T, true>};
}

template Kernels<float> plain_kernels();
template Kernels<double> plain_kernels();

}  // namespace nodebench::stencil::cpu
