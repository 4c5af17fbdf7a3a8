#pragma once

#include "stencil/gpu/shape.hpp"

namespace nodebench::stencil::gpu {

/// Copies columns between a field and a box without gaps, one value for each thread.
template <class T>
struct CopyFace {
  Shape shape;
  Rect columns;
  T* field;
  T* box;
  bool packs;

  NODEBENCH_HOST_DEVICE void operator()(const cuda::Thread& thread) const {
    const auto index = static_cast<Index>(thread.index());
    const int width = columns.i.end - columns.i.begin;
    const Index j = columns.j.begin + index / width / shape.nz;
    if (j >= columns.j.end) return;
    T& value = field[shape.at(columns.i.begin + static_cast<int>(index % width),
                              static_cast<int>(j), static_cast<int>(index / width % shape.nz))];
    if (packs) {
      box[index] = value;
    } else {
      value = box[index];
    }
  }
};

}  // namespace nodebench::stencil::gpu
