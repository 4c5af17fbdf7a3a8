#pragma once

#include "stencil/gpu/shape.hpp"

// The cyclic tridiagonal solve of a column, shared between threads. It is for the change x of the
// column f, which loses less to rounding than the new values:
//
//     sigma x[k] + D(x)[k] = -2 D(f)[k]
//     D(f)[k] = c[k] (f[k] - f[k-1]) - sign c[k+1] (f[k+1] - f[k])
//
// Advection has c = w and sign = -1; diffusion has c = 1 and sign = 1.
//
// Each thread takes a segment of levels and expresses them by two unknowns: its lowest level, the
// joint, and the joint above. That leaves a small cyclic system of the joints for one thread to
// solve, after which each thread finishes its own levels.

namespace nodebench::stencil::gpu {

template <class T>
NODEBENCH_HOST_DEVICE T reciprocal(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(float)) {
    // One instruction, and within one unit in the last place.
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
#endif
  return 1 / value;
}

/// diagonal x[k] = right + lower x[k-1] + upper x[k+1]
template <class T>
struct Equation {
  T diagonal;
  T right;
  T lower;
  T upper;
};

/// An unknown as y + z x[0] + n x[next].
template <class T>
struct Link {
  T y;
  T z;
  T n;

  NODEBENCH_HOST_DEVICE T operator()(T first, T next) const { return y + z * first + n * next; }
};

/// Eliminates equations 1, 2, ... in turn. `next` is the unknown after the last of them.
template <class T>
struct Chain {
  Link<T> last{0, 1, 0};
  Link<T> second{0, 0, 1};  ///< x[1]

  NODEBENCH_HOST_DEVICE Link<T> add(const Equation<T>& e) {
    const T inverse = reciprocal(e.diagonal - e.lower * last.n);
    last = {(e.right + e.lower * last.y) * inverse, e.lower * last.z * inverse, e.upper * inverse};
    second = {second.y + second.n * last.y, second.z + second.n * last.z, second.n * last.n};
    return last;
  }
};

/// A segment's levels and the one above. That one also stands in for any padding.
template <class T>
using Span = std::array<T, segment_levels + 1>;

template <class T>
NODEBENCH_HOST_DEVICE Span<T> span_of(const Levels<T>& levels, int count, T above) {
  Span<T> span;
  NODEBENCH_UNROLL
  for (int k = 0; k < segment_levels; ++k) span[k] = k < count ? levels[k] : above;
  span[segment_levels] = above;
  return span;
}

/// One thread's levels, with all but the lowest eliminated.
template <class T>
struct Segment {
  Levels<Link<T>> links;
  Equation<T> joint;  ///< without the term of the level below
  Link<T> top;        ///< that term for the joint above

  /// `below` is f just under the segment, of whose levels `count` are real.
  NODEBENCH_HOST_DEVICE Segment(T below, const Span<T>& f, const Span<T>& c, T sign, T sigma,
                                int count) {
    const auto equation = [&](int k, T under) -> Equation<T> {
      const T upper = sign * c[k + 1];
      return {sigma + c[k] + upper, 2 * (upper * (f[k + 1] - f[k]) - c[k] * (f[k] - under)), c[k],
              upper};
    };
    Chain<T> chain;
    links[0] = chain.last;
    NODEBENCH_UNROLL
    for (int k = 1; k < segment_levels; ++k) {
      links[k] = k < count ? chain.add(equation(k, f[k - 1])) : Link<T>{0, 0, 1};
    }
    const Equation<T> e = equation(0, below);
    joint = {e.diagonal - e.upper * chain.second.z, e.right + e.upper * chain.second.y, 0,
             e.upper * chain.second.n};
    const T coupling = c[segment_levels];
    top = {coupling * chain.last.y, coupling * chain.last.z, coupling * chain.last.n};
  }

  NODEBENCH_HOST_DEVICE void add_change(Levels<T>& values, T own_joint, T next_joint) const {
    T x = next_joint;
    NODEBENCH_UNROLL
    for (int k = segment_levels - 1; k >= 0; --k) {
      x = links[k](own_joint, x);
      values[k] += x;
    }
  }
};

/// What the threads of one column tell each other, in shared or global memory.
template <class T>
class Joints {
 public:
  static constexpr int values_per_segment = 8;

  /// The column's values are `stride` apart.
  NODEBENCH_HOST_DEVICE Joints(T* memory, int stride, int segments)
      : memory_(memory), stride_(stride), segments_(segments) {}

  NODEBENCH_HOST_DEVICE int after(int s) const { return s + 1 == segments_ ? 0 : s + 1; }
  NODEBENCH_HOST_DEVICE int before(int s) const { return (s == 0 ? segments_ : s) - 1; }

  /// Room for f just below and just above segment s, which the solve leaves alone.
  NODEBENCH_HOST_DEVICE T& below(int s) const { return at(s, 6); }
  NODEBENCH_HOST_DEVICE T& above(int s) const { return at(s, 7); }

  NODEBENCH_HOST_DEVICE void publish(int s, const Segment<T>& segment) const {
    put(s, 0, {segment.joint.right, segment.joint.diagonal, segment.joint.upper});
    put(after(s), 3, segment.top);
  }

  /// For one thread, once all the segments are published.
  NODEBENCH_HOST_DEVICE void solve() const {
    Chain<T> chain;
    const Equation<T> e = equation(0);
    Equation<T> coming = equation(after(0));
    for (int s = 1; s < segments_; ++s) {
      const Equation<T> current = coming;
      coming = equation(after(s));
      put(s, 0, chain.add(current));
    }
    const T first = (e.right + e.lower * chain.last.y + e.upper * chain.second.y) *
                    reciprocal(e.diagonal - e.lower * (chain.last.z + chain.last.n) -
                               e.upper * (chain.second.z + chain.second.n));
    T x = first;
    for (int s = segments_ - 1; s > 0; --s) at(s, 0) = x = get(s, 0)(first, x);
    at(0, 0) = first;
  }

  /// Once solved.
  NODEBENCH_HOST_DEVICE void add_change(int s, const Segment<T>& segment, Levels<T>& values) const {
    segment.add_change(values, at(s, 0), at(after(s), 0));
  }

 private:
  NODEBENCH_HOST_DEVICE T& at(int s, int slot) const {
    const int offset = (s * values_per_segment + slot) * stride_;
    return memory_[offset];
  }
  NODEBENCH_HOST_DEVICE Link<T> get(int s, int slot) const {
    return {at(s, slot), at(s, slot + 1), at(s, slot + 2)};
  }
  NODEBENCH_HOST_DEVICE void put(int s, int slot, const Link<T>& link) const {
    at(s, slot) = link.y;
    at(s, slot + 1) = link.z;
    at(s, slot + 2) = link.n;
  }
  NODEBENCH_HOST_DEVICE Equation<T> equation(int s) const {
    const Link<T> under = get(s, 3);
    return {at(s, 1) - under.n, at(s, 0) + under.y, under.z, at(s, 2)};
  }

  T* memory_;
  int stride_;
  int segments_;
};

}  // namespace nodebench::stencil::gpu
