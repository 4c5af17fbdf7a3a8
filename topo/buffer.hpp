#pragma once

#include <cstddef>
#include <memory>

#include "topo/placement.hpp"

namespace nodebench {

/// Whether a Buffer of these arguments asks for huge pages, and so grows to a whole number of them.
bool uses_huge_pages(std::size_t bytes, const Placement& placement, int sharers);

/// Owned, page-aligned, zeroed memory under a placement's page and NUMA policy. No page exists
/// until it is first written, so each thread of the Team must be the first to write its own part.
class Buffer {
 public:
  /// `sharers` is how many threads divide it. Throws if the memory or an explicit policy is
  /// refused.
  Buffer(std::size_t bytes, const Placement& placement, int sharers = 1);

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  std::size_t size() const { return bytes_; }
  bool wants_huge_pages() const { return huge_; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* mapping) const;
  };

  std::unique_ptr<void, Unmap> mapping_;
  void* data_ = nullptr;
  std::size_t bytes_;
  bool huge_;
};

}  // namespace nodebench
