#pragma once

#include <cstddef>
#include <cstdint>

namespace nodebench::kernels {

/// Where the lines of a chain lie, and how far its order is shuffled.
struct ChainShape {
  std::size_t lines = 0;
  std::size_t line_bytes = 0;
  /// One line in each so many bytes (a power of two), at offsets that cover all cache sets.
  std::size_t spacing = line_bytes;
  /// The chain stays among so many neighbouring lines before it moves on, which spares the TLB.
  std::size_t window = lines;

  std::size_t bytes() const { return lines * spacing; }
};

/// One cycle through cache lines, in an order that is random so that no prefetcher can follow it.
class Chain {
 public:
  /// Writes the chain into `memory`, which has `shape.bytes()`.
  Chain(void* memory, const ChainShape& shape);

  /// Makes `loads` dependent loads, going on from where the last call stopped.
  void follow(std::uint64_t loads);

  /// Throws unless it stands where so many loads must lead.
  void verify() const;

  const void* position() const { return position_; }

 private:
  struct Line {
    const Line* next;
    std::size_t visited;  ///< in line k: the number of the line that is visited k-th
  };

  Line& line(std::size_t index) const;
  void shuffle() const;

  char* memory_;
  ChainShape shape_;
  const Line* position_ = nullptr;
  std::uint64_t loads_ = 0;
};

}  // namespace nodebench::kernels
