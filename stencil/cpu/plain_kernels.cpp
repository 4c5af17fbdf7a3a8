// The kernels as plain loops, for --isa compiler: what a modeller's own code would get from each
// layout, vectorised or not as this build's compiler sees fit. The innermost loop always runs along
// memory, so ifirst solves a line's worth of columns side by side, and kfirst one after another.

#include <algorithm>
#include <array>
#include <cmath>

#include "stencil/cpu/kernels.hpp"

namespace nodebench::stencil::cpu {
namespace {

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

template <class T, int width>
void advect_strip(const Strip<T>& strip, T sigma) {
  using Level = std::array<T, width>;
  const Index s = strip.stride;
  const Index top = strip.nz - 1;
  const T* f = strip.in;
  const T* w = strip.w;
  Level flux;
  Level n{};
  Level y{};
  Level z;
  Level weight;
  Level y_sum{};
  Level z_sum{};
  z.fill(1);
  weight.fill(1);
  Level wrap_w;
  std::copy_n(w, width, wrap_w.begin());
  for (int c = 0; c < width; ++c) flux[c] = w[c] * (f[c] - f[top * s + c]);
  const Level wrap_flux = flux;

  for (Index k = 0; k < top; ++k) {
    T* saved = strip.scratch + 3 * k * width;
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      const Index at = k * s + c;
      const T above = w[at + s] * (f[at + s] - f[at]);
      const T inverse = 1 / (sigma + w[at] - w[at + s] - w[at] * n[c]);
      saved[c] = y[c] = (flux[c] + above + w[at] * y[c]) * inverse;
      saved[c + width] = z[c] = w[at] * z[c] * inverse;
      saved[c + 2 * width] = n[c] = -w[at + s] * inverse;
      y_sum[c] += weight[c] * y[c];
      z_sum[c] += weight[c] * z[c];
      weight[c] *= n[c];
      flux[c] = above;
    }
  }

  Level x_top;
  for (int c = 0; c < width; ++c) {
    const T below = w[top * s + c];
    x_top[c] =
        (flux[c] + wrap_flux[c] + below * y[c] - wrap_w[c] * y_sum[c]) /
        (sigma + below - wrap_w[c] - below * (z[c] + n[c]) + wrap_w[c] * (z_sum[c] + weight[c]));
    strip.out[top * s + c] -= 2 * x_top[c];
  }
  Level x = x_top;
  for (Index k = top - 1; k >= 0; --k) {
    const T* saved = strip.scratch + 3 * k * width;
    T* out = strip.out + k * s;
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      x[c] = saved[c] + saved[c + width] * x_top[c] + saved[c + 2 * width] * x[c];
      out[c] -= 2 * x[c];
    }
  }
}

template <class T, int width>
void diffuse_strip(const Strip<T>& strip, const DiffusionFactors<T>& factors) {
  using Level = std::array<T, width>;
  const Index s = strip.stride;
  const Index top = strip.nz - 1;
  T* f = strip.out;
  Level slope;
  Level y{};
  Level y_sum{};
  for (int c = 0; c < width; ++c) slope[c] = f[c] - f[top * s + c];
  const Level wrap_slope = slope;

  for (Index k = 0; k < top; ++k) {
    const auto level = factors.levels[k];
    T* saved = strip.scratch + k * width;
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      const T above = f[(k + 1) * s + c] - f[k * s + c];
      saved[c] = y[c] = (above - slope[c] + y[c]) * level.n;
      y_sum[c] += level.weight * y[c];
      slope[c] = above;
    }
  }

  Level x_top;
  for (int c = 0; c < width; ++c) {
    x_top[c] = factors.top * (wrap_slope[c] - slope[c] + y[c] + y_sum[c]);
    f[top * s + c] += 2 * x_top[c];
  }
  Level x = x_top;
  for (Index k = top - 1; k >= 0; --k) {
    const auto level = factors.levels[k];
    const T* saved = strip.scratch + k * width;
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      x[c] = saved[c] + level.z * x_top[c] + level.n * x[c];
      f[k * s + c] += 2 * x[c];
    }
  }
}

template <class T, int width>
VerticalKernels<T> solves_of() {
  return {width, width, advect_strip<T, width>, nullptr, diffuse_strip<T, width>};
}

}  // namespace

template <class T>
Kernels<T> plain_kernels(Order order) {
  return {{diffuse_runs<T>, advect_runs<T>},
          order == Order::ifirst ? solves_of<T, grain<T>>() : solves_of<T, 1>()};
}

template Kernels<float> plain_kernels(Order);
template Kernels<double> plain_kernels(Order);

}  // namespace nodebench::stencil::cpu
