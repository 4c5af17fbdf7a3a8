#pragma once

#include <cstddef>

#include "topo/placement.hpp"

namespace nodebench {

/// Owned, page-aligned, zeroed memory under a placement's page and NUMA policy. No page exists
/// until it is first written, so each thread of the Team must be the first to write its own part.
class Buffer {
 public:
  /// `sharers` is how many threads divide it. Throws if the memory or an explicit policy is
  /// refused.
  Buffer(std::size_t bytes, const Placement& placement, int sharers = 1);
  ~Buffer();
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&&) = delete;

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  std::size_t size() const { return bytes_; }
  bool wants_huge_pages() const { return huge_; }

 private:
  void* mapping_ = nullptr;
  std::size_t mapped_bytes_ = 0;
  void* data_ = nullptr;
  std::size_t bytes_;
  bool huge_;
};

}  // namespace nodebench
