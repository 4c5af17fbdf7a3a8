#include "stencil/cpu/sweep.hpp"

#include <algorithm>

#include "common/units.hpp"
#include "stencil/split.hpp"

namespace nodebench::stencil::cpu {
namespace {

constexpr Index prefetch_bytes = 1024;

int up_to(int value, int multiple) { return static_cast<int>(round_up(value, multiple)); }

/// The horizontal part of the pass on a piece of one plane.
template <class T>
void horizontal(const Sweep<T>& work, const Rect& piece) {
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
               .ahead = prefetch_bytes / Index{sizeof(T)}};
  if (up_to(runs.length, work.kernels.vertical.lanes) == runs.pitch) {
    runs.length = runs.pitch *= runs.count;
    runs.count = 1;
  }
  // Where the rows are cut, what comes next is in a later row.
  if (runs.count > 1 && runs.pitch - runs.length > 3 * grain<T>) {
    runs.ahead = (runs.ahead + runs.length - 1) / runs.length * runs.pitch;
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

bool has_vertical_part(const Pass& pass) {
  return pass.vertical_advection || pass.vertical_diffusion;
}

/// ifirst: the horizontal part runs along whole rows, which the hardware prefetches best, and the
/// solves then work on the fields themselves.
template <class T>
void sweep_rows(const Sweep<T>& work, const Rect& piece) {
  horizontal(work, piece);
  if (!has_vertical_part(work.pass)) return;
  const Shape& shape = work.shape;
  const int strip = work.kernels.vertical.strip_width;
  const Index end = shape.at(piece) + up_to(piece.i.size(), work.kernels.vertical.lanes);
  for (Index at = shape.at(piece); at < end; at += strip) {
    const Index next = at + strip;
    solve(work, {.in = work.in + at,
                 .w = work.w + at,
                 .out = work.out + at,
                 .stride = shape.pitch,
                 .width = static_cast<int>(std::min(next, end) - at),
                 .nz = shape.nz,
                 .scratch = work.scratch,
                 .upcoming = {{work.in + next, work.w + next, work.out + next}, shape.pitch}});
  }
}

/// kfirst: solves the columns that start at `at` in a transposed copy. `next` is where the
/// following ones start.
template <class T>
void solve_transposed(const Sweep<T>& work, Index at, int columns, Index next) {
  const Shape& shape = work.shape;
  const Kernels<T>& kernels = work.kernels;
  const int width = up_to(columns, kernels.vertical.lanes);
  const int levels = up_to(shape.nz, kernels.vertical.lanes);
  const Index size = Index{levels} * width;
  T* out = work.scratch;
  T* in = out + size;
  T* w = in + size;
  if (work.pass.vertical_advection) {
    kernels.transpose(work.in + at, shape.pitch, in, width, width, levels);
    kernels.transpose(work.w + at, shape.pitch, w, width, width, levels);
  }
  kernels.transpose(work.out + at, shape.pitch, out, width, width, levels);
  solve(work, {.in = in,
               .w = w,
               .out = out,
               .stride = width,
               .width = width,
               .nz = shape.nz,
               .scratch = w + size,
               .upcoming = {{work.base + next, work.w + next, work.out + next}, width}});
  kernels.transpose(out, width, work.out + at, shape.pitch, levels, width);
}

/// kfirst: a strip of columns is contiguous, so each is finished while it is in the nearest caches.
template <class T>
void sweep_columns(const Sweep<T>& work, const Rect& piece) {
  const Shape& shape = work.shape;
  const int i = piece.i.begin;
  for (int j = piece.j.begin, end = 0; j < piece.j.end; j = end) {
    end = std::min(j + work.kernels.vertical.strip_width, piece.j.end);
    horizontal(work, {piece.i, {j, end}});
    if (!has_vertical_part(work.pass)) continue;
    solve_transposed(work, shape.at(i, j), end - j,
                     end < piece.j.end ? shape.at(i, end) : shape.at(i + 1, piece.j.begin));
  }
}

}  // namespace

template <class T>
void sweep(const Sweep<T>& work, const Rect& rect) {
  if (rect.empty()) return;
  const Axis slow = slow_axis(work.shape.order);
  const Range across = rect.along(other(slow));
  const int blocks = (across.size() + work.block_width - 1) / work.block_width;
  for (int block = 0; block < blocks; ++block) {
    Rect piece;
    piece.along(other(slow)) = piece_of(across, block, blocks, grain<T>);
    for (int plane = rect.along(slow).begin; plane < rect.along(slow).end; ++plane) {
      piece.along(slow) = {plane, plane + 1};
      work.shape.order == Order::ifirst ? sweep_rows(work, piece) : sweep_columns(work, piece);
    }
  }
}

int block_width(Order order, int nz, std::size_t value_bytes, const Topology& topology, int cpu) {
  // Between two uses of a plane, a pass touches a dozen others. A block of kfirst is contiguous, so
  // it may be as small as L2 asks. Cutting the rows of ifirst costs prefetch streams and page
  // walks, and pays only once the planes would come from memory.
  constexpr std::uint64_t planes = 16;
  const int outermost = order == Order::kfirst ? 2 : 3;
  std::uint64_t bytes = 0;
  for (const Cache& cache : topology.caches) {
    if (cache.level < 2 || cache.level > outermost || !contains(cache.cpus, cpu)) continue;
    bytes += cache.bytes / std::max(topology.count_cores(cache.cpus), 1);
  }
  if (bytes == 0) bytes = order == Order::kfirst ? mib : 2 * mib;
  const std::uint64_t lines = std::max<std::uint64_t>(bytes / planes / nz / line_bytes, 4);
  return static_cast<int>(lines * line_bytes / value_bytes);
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
