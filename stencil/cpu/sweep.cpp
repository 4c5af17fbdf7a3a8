#include "stencil/cpu/sweep.hpp"

#include <algorithm>

#include "common/units.hpp"

namespace nodebench::stencil::cpu {
namespace {

int up_to(int value, int multiple) { return static_cast<int>(round_up(value, multiple)); }

/// The horizontal part of the pass on a piece of one plane.
template <class T>
void horizontal(const Sweep<T>& work, const Rect& piece, Index ahead) {
  if (work.pass.horizontal == Horizontal::none) return;
  const Shape& shape = work.shape;
  const Constants& c = work.constants;
  const Index at = shape.at(piece);
  Runs<T> runs{.in = work.in + at,
               .base = work.base + at,
               .u = work.u + at,
               .v = work.v + at,
               .out = work.out + at,
               .count = shape.runs(piece),
               .length = shape.run_length(piece),
               .pitch = shape.pitch,
               .i_stride = shape.i_stride(),
               .j_stride = shape.j_stride(),
               .ahead = ahead};
  if (up_to(runs.length, work.kernels.vertical.lanes) == runs.pitch) {
    runs.length = runs.pitch *= runs.count;
    runs.count = 1;
  }
  const double tau = c.dt * work.pass.share_of_dt;
  if (work.pass.horizontal == Horizontal::diffusion) {
    runs.x_factor = static_cast<T>(c.diffusivity * tau / (c.hx * c.hx));
    runs.y_factor = static_cast<T>(c.diffusivity * tau / (c.hy * c.hy));
    work.kernels.horizontal.diffuse(runs);
  } else {
    runs.x_factor = static_cast<T>(tau / c.hx);
    runs.y_factor = static_cast<T>(tau / c.hy);
    work.kernels.horizontal.advect(runs);
  }
}

template <class T>
void solve(const Sweep<T>& work, const Strip<T>& strip) {
  const Constants& c = work.constants;
  if (work.pass.vertical_advection) {
    work.kernels.vertical.advect(strip, static_cast<T>(4 * c.hz / (c.dt * work.pass.share_of_dt)));
  }
  if (work.pass.vertical_diffusion) work.kernels.vertical.diffuse(strip, work.factors);
}

/// The vertical parts of the pass on `width` columns that start at `at`.
template <class T>
void vertical(const Sweep<T>& work, Index at, int width, Index ahead) {
  const Shape& shape = work.shape;
  const VerticalKernels<T>& kernels = work.kernels.vertical;
  const Index next = at + ahead;
  Upcoming<T> upcoming{{work.w + next, work.base + next, work.out + next}, shape.pitch};
  if (shape.order == Order::ifirst) {
    return solve(work, {work.in + at, work.w + at, work.out + at, shape.pitch, width, shape.nz,
                        work.scratch, upcoming});
  }
  upcoming.stride = width;
  const int levels = up_to(shape.nz, kernels.lanes);
  const Index size = Index{levels} * width;
  T* out = work.scratch;
  T* in = out + size;
  T* w = in + size;
  if (work.pass.vertical_advection) {
    kernels.transpose(work.in + at, shape.pitch, in, width, width, levels);
    kernels.transpose(work.w + at, shape.pitch, w, width, width, levels);
  }
  kernels.transpose(work.out + at, shape.pitch, out, width, width, levels);
  solve(work, {in, w, out, width, width, shape.nz, w + size, upcoming});
  kernels.transpose(out, width, work.out + at, shape.pitch, levels, width);
}

}  // namespace

template <class T>
void sweep(const Sweep<T>& work, const Rect& rect) {
  if (rect.empty()) return;
  const Shape& shape = work.shape;
  const Axis slow = slow_axis(shape.order);
  const Axis fast = other(slow);
  const Range across = rect.along(fast);
  const int strip = work.kernels.vertical.strip_width;
  const int block = 512;
  const int unit = shape.order == Order::ifirst ? block : strip;
  const Index step = shape.order == Order::ifirst ? 1 : shape.pitch;
  for (int first = across.begin; first < across.end; first += block) {
    const int last = std::min(first + block, across.end);
    for (int plane = rect.along(slow).begin; plane < rect.along(slow).end; ++plane) {
      for (int start = first; start < last; start += unit) {
        Rect piece;
        piece.along(slow) = {plane, plane + 1};
        piece.along(fast) = {start, std::min(start + unit, last)};
        const Index ahead =
            start + unit < last ? unit * step : shape.plane - (start - first) * step;
        horizontal(work, piece, ahead);
        if (!work.pass.vertical_advection && !work.pass.vertical_diffusion) continue;
        const int width = up_to(piece.along(fast).size(), work.kernels.vertical.lanes);
        for (int n = 0; n < width; n += strip) {
          vertical(work, shape.at(piece) + n * step, std::min(strip, width - n), ahead);
        }
      }
    }
  }
}

template <class T>
std::size_t scratch_size(const Shape& shape, const Kernels<T>& kernels) {
  const std::size_t strips = shape.order == Order::ifirst ? 3 : 6;
  return strips * up_to(shape.nz, kernels.vertical.lanes) * kernels.vertical.strip_width;
}

template void sweep(const Sweep<float>&, const Rect&);
template void sweep(const Sweep<double>&, const Rect&);
template std::size_t scratch_size(const Shape&, const Kernels<float>&);
template std::size_t scratch_size(const Shape&, const Kernels<double>&);

}  // namespace nodebench::stencil::cpu
