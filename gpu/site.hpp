#pragma once

#include "topo/placement.hpp"

namespace nodebench::gpu {

enum class MemoryKind { device, pinned, pageable, managed };
enum class Processor { gpu, cpu };

/// Where some memory is.
struct Site {
  MemoryKind kind = MemoryKind::device;
  int device = 0;    ///< the GPU that holds or uses it
  Placement host{};  ///< pinned and pageable: who touches it first, and the memory policy

  bool on_host() const { return kind == MemoryKind::pinned || kind == MemoryKind::pageable; }
};

}  // namespace nodebench::gpu
