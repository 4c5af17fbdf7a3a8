#pragma once

#include <array>
#include <cstdint>

#include "harness/cuda/kernel.hpp"
#include "stencil/grid.hpp"

namespace nodebench::stencil::gpu {

using Index = std::int64_t;

/// The columns of a tile, one for each thread of a warp.
inline constexpr int tile_width = 32;
/// The levels that one thread keeps in its registers.
inline constexpr int segment_levels = 8;

template <class T>
using Levels = std::array<T, segment_levels>;

NODEBENCH_HOST_DEVICE int at_most(int value, int limit) { return value < limit ? value : limit; }
constexpr int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

/// How one rank's part of a field lies in memory. Fastest first: i within a tile, k, the tile, j.
/// A block of threads thus reads one contiguous piece, whose levels are a constant apart.
///
/// Indices are local and wrap around, so that an axis that is not cut between ranks needs no halo.
/// One that is cut has both of its halos after its last column.
struct Shape {
  int nx;
  int ny;
  int nz;
  int stored_nx;  ///< with the halos
  int stored_ny;
  int segments;  ///< of a column; the last is padded
  Index tile_size;
  Index row_size;

  Rect columns() const { return {{0, nx}, {0, ny}}; }
  Index size() const { return row_size * stored_ny; }

  NODEBENCH_HOST_DEVICE Index x_offset(int i) const {
    const unsigned stored = wrapped(i, stored_nx);
    return stored / tile_width * tile_size + stored % tile_width;
  }
  NODEBENCH_HOST_DEVICE Index y_offset(int j) const { return wrapped(j, stored_ny) * row_size; }
  NODEBENCH_HOST_DEVICE static int z_offset(int k) { return k * tile_width; }
  NODEBENCH_HOST_DEVICE Index at(int i, int j, int k) const {
    return x_offset(i) + y_offset(j) + z_offset(k);
  }

  NODEBENCH_HOST_DEVICE int levels_in(int segment) const {
    return at_most(nz - segment * segment_levels, segment_levels);
  }

  NODEBENCH_HOST_DEVICE static unsigned wrapped(int index, int period) {
    if (index < 0) index += period;
    return index < period ? index : index - period;
  }
};

/// A rectangle of columns cut into pieces, one for each block of a launch.
struct Patches {
  /// Blocks follow each other along j for so many patches, so that the rows that they share are
  /// still in L2 however wide the grid is.
  static constexpr unsigned band = 8;

  Rect window;
  int width;
  int rows;
  unsigned across;

  Patches(const Rect& columns, int patch_width, int patch_rows)
      : window(columns),
        width(patch_width),
        rows(patch_rows),
        across(divide_up(columns.i.size(), patch_width)) {}

  std::uint64_t blocks() const {
    return std::uint64_t{across} * band * divide_up(window.j.size(), rows * static_cast<int>(band));
  }
  NODEBENCH_HOST_DEVICE int first_i(unsigned block) const {
    return window.i.begin + static_cast<int>(block / band % across) * width;
  }
  /// Past the window for the blocks that only fill up the last band.
  NODEBENCH_HOST_DEVICE int first_j(unsigned block) const {
    return window.j.begin + static_cast<int>(block / band / across * band + block % band) * rows;
  }
};

}  // namespace nodebench::stencil::gpu
