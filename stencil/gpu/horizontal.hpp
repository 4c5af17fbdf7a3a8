#pragma once

#include <array>
#include <cmath>

#include "stencil/gpu/shape.hpp"

// The horizontal operators at one point. reference.cpp states the formulas.

namespace nodebench::stencil::gpu {

/// A point, at index 3, and its neighbours along one axis.
template <class T>
using Line = std::array<T, 2 * halo + 1>;

/// The limited gradient between f[2] and f[3], times the spacing.
template <class T>
NODEBENCH_HOST_DEVICE T face(const T* f) {
  const T difference = f[3] - f[2];
  const T gradient =
      T(49. / 36) * difference - T(5. / 36) * (f[4] - f[1]) + T(1. / 90) * (f[5] - f[0]);
  return gradient * difference < 0 ? 0 : gradient;
}

/// The upwind term times 60 spacings, as a centred and a damping part, which needs no branch.
template <class T>
NODEBENCH_HOST_DEVICE T upwind(const Line<T>& f, T wind) {
  const T centred = 45 * (f[4] - f[2]) - 9 * (f[5] - f[1]) + (f[6] - f[0]);
  const T damping = 20 * f[3] - 15 * (f[4] + f[2]) + 6 * (f[5] + f[1]) - (f[6] + f[0]);
  return wind * centred + std::abs(wind) * damping;
}

/// Where the columns of a Line start.
template <class T>
struct Neighbours {
  Line<const T*> starts;

  NODEBENCH_HOST_DEVICE Line<T> operator[](Index offset) const {
    Line<T> line;
    NODEBENCH_UNROLL
    for (int n = 0; n <= 2 * halo; ++n) line[n] = starts[n][offset];
    return line;
  }
};

/// Those of column `i` in the row that starts at `row`.
template <class T>
NODEBENCH_HOST_DEVICE Neighbours<T> along_x(const Shape& shape, const T* row, int i) {
  Neighbours<T> found;
  NODEBENCH_UNROLL
  for (int n = 0; n <= 2 * halo; ++n) found.starts[n] = row + shape.x_offset(i + n - halo);
  return found;
}

/// Those in row `j` of the column that starts at `column` in row 0.
template <class T>
NODEBENCH_HOST_DEVICE Neighbours<T> along_y(const Shape& shape, const T* column, int j) {
  Neighbours<T> found;
  NODEBENCH_UNROLL
  for (int n = 0; n <= 2 * halo; ++n) found.starts[n] = column + shape.y_offset(j + n - halo);
  return found;
}

}  // namespace nodebench::stencil::gpu
