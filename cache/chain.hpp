#pragma once

#include <cstddef>
#include <cstdint>

namespace nodebench::cache {

/// One cycle through all the cache lines of some memory, in an order that is random so that no
/// prefetcher can follow it.
class Chain {
 public:
  /// Writes the chain into `memory`, which has `lines` lines of `line_bytes`.
  Chain(void* memory, std::size_t lines, std::size_t line_bytes);

  /// Makes `loads` dependent loads, going on from where the last call stopped.
  void follow(std::uint64_t loads);

  /// Whether it stands where so many loads must lead.
  bool is_on_course() const;

  const void* position() const { return position_; }

 private:
  struct Line {
    const Line* next;
    std::size_t visited;  ///< in line k: the number of the line that is visited k-th
  };

  Line& line(std::size_t index) const;

  char* memory_;
  std::size_t lines_;
  std::size_t line_bytes_;
  const Line* position_ = nullptr;
  std::uint64_t loads_ = 0;
};

}  // namespace nodebench::cache
