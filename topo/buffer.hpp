#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "topo/placement.hpp"

namespace nodebench {

/// The size of the pages that a Buffer asks for, and grows to a whole number of.
std::size_t page_bytes(const Placement& placement);

/// Page-aligned, zeroed memory under a placement's page and NUMA policy. No page exists until it is
/// first written, so each thread of the Team must be the first to write its own part.
class Buffer {
 public:
  /// Throws if the memory or an explicit policy is refused.
  Buffer(std::size_t bytes, const Placement& placement);

  /// One of each size, for the threads of `placement` in turn.
  static std::vector<Buffer> slices(const std::vector<std::size_t>& sizes, Placement placement);
  /// Memory that someone else owns, to find out where it lies.
  static Buffer view(void* data, std::size_t bytes) { return {nullptr, data, bytes, Pages::small}; }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  std::size_t size() const { return bytes_; }
  /// What it asked for; never `automatic`.
  Pages pages() const { return pages_; }

 private:
  Buffer(std::shared_ptr<void> mapping, void* data, std::size_t bytes, Pages pages)
      : mapping_(std::move(mapping)), data_(data), bytes_(bytes), pages_(pages) {}

  bool map(std::size_t usable, std::size_t unit);

  std::shared_ptr<void> mapping_;
  void* data_ = nullptr;
  std::size_t bytes_;
  Pages pages_;
};

}  // namespace nodebench
