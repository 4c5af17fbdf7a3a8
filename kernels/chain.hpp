#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace nodebench::kernels {

/// Where the lines of a chain lie, and how far its order is shuffled.
struct ChainShape {
  std::size_t lines = 0;
  std::size_t line_bytes = 0;
  /// One line in each so many bytes (a power of two), at offsets that cover all cache sets.
  std::size_t spacing = line_bytes;
  /// The chain stays among so many neighbouring lines before it moves on, which spares the TLB.
  std::size_t window = lines;
  /// So many laps, at most 7, take different ways through the lines before the first comes again.
  std::size_t orders = 1;

  std::size_t bytes() const { return lines * spacing; }
};

/// What a load fetches: the address of the next.
struct Link {
  const Link* next;
};

/// The kernel: where so many dependent loads lead.
const Link* walk(const Link* from, std::uint64_t loads);

/// Laps through cache lines, in an order that is random so that no prefetcher can follow it.
class Chain {
 public:
  /// Writes the chain into `memory`, which has `shape.bytes()`.
  Chain(void* memory, const ChainShape& shape, decltype(&walk) kernel = walk);

  /// Makes `loads` dependent loads, going on from where the last call stopped.
  void follow(std::uint64_t loads);

  /// Throws unless it stands where so many loads must lead.
  void verify();

  const void* position() const { return position_; }

 private:
  struct Line {
    std::array<Link, 7> links;  ///< one for each order
    std::size_t visited;        ///< in line k: the number of the line that is visited k-th
  };

  Line& line(std::size_t index) const;
  void shuffle(std::size_t order);
  const Link* link_after(std::uint64_t loads);

  char* memory_;
  ChainShape shape_;
  decltype(&walk) kernel_;
  std::optional<std::size_t> order_;  ///< the one that `visited` tells of
  const Link* position_ = nullptr;
  std::uint64_t loads_ = 0;
};

}  // namespace nodebench::kernels
