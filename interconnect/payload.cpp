#include "interconnect/payload.hpp"

#include <algorithm>
#include <cstring>

namespace nodebench::interconnect {
namespace {

std::uint32_t scramble(std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  value = (value + 1) * golden_ratio;
  return static_cast<std::uint32_t>((value ^ (value >> 29)) * golden_ratio >> 32);
}

}  // namespace

Payload payload_of(int rank, int block) {
  return {scramble(static_cast<std::uint64_t>(rank) << 32 | static_cast<std::uint32_t>(block))};
}

void write_payload(Payload payload, std::uint64_t offset, std::span<std::byte> bytes) {
  constexpr std::size_t word_bytes = sizeof(std::uint32_t);
  std::uint64_t index = offset / word_bytes;
  std::size_t skip = offset % word_bytes;
  while (!bytes.empty()) {
    const std::uint32_t word = payload.key + payload.terms * scramble(index++);
    const std::size_t length = std::min(word_bytes - skip, bytes.size());
    if (length == word_bytes) {  // a copy of known length is one instruction
      std::memcpy(bytes.data(), &word, word_bytes);
    } else {
      std::memcpy(bytes.data(), reinterpret_cast<const std::byte*>(&word) + skip, length);
    }
    bytes = bytes.subspan(length);
    skip = 0;
  }
}

}  // namespace nodebench::interconnect
