#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace nodebench::interconnect {

/// The content of a message of any length: 32-bit words that depend on their position and on who
/// sent them. Adding two payloads word by word gives another, so a reduction is checked like a
/// copy.
struct Payload {
  std::uint32_t key = 0;
  std::uint32_t terms = 1;

  Payload operator+(Payload other) const { return {key + other.key, terms + other.terms}; }
  /// Every bit flipped: what a buffer holds until the payload arrives.
  Payload operator~() const { return {~key, 0U - terms}; }
};

/// What `rank` sends as its message number `block`.
Payload payload_of(int rank, int block = 0);

/// Fills `bytes` with the payload from byte `offset` on.
void write_payload(Payload payload, std::uint64_t offset, std::span<std::byte> bytes);

}  // namespace nodebench::interconnect
