#include "interconnect/slots.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/units.hpp"

namespace nodebench::interconnect {
namespace {

/// Two cache lines, since neighbours are prefetched together.
constexpr std::uint64_t slot_alignment = 128;
/// Memory is written and read in pieces, since it may be a device's and as large as the host's.
constexpr std::uint64_t piece_bytes = 256 * kib;

}  // namespace

SlotShape::SlotShape(std::uint64_t message_bytes, std::size_t blocks, std::uint64_t ring_bytes)
    : bytes(message_bytes * blocks),
      stride(round_up(std::max<std::uint64_t>(bytes, 1), slot_alignment)),
      count(ring_bytes == 0 || blocks == 0
                ? 1
                : std::max<std::uint64_t>(2, round_up(ring_bytes, stride) / stride)) {}

Slots::Slots(std::unique_ptr<Memory> memory, SlotShape shape, std::vector<Payload> payloads)
    : memory_(std::move(memory)), shape_(shape), payloads_(std::move(payloads)) {}

/// What belongs at `offset`, for one piece or up to `end`. The gaps between slots are zero.
std::vector<std::byte> Slots::image(std::uint64_t offset, std::uint64_t end, bool poisoned) const {
  std::vector<std::byte> piece(std::min(piece_bytes, end - offset));
  for (std::uint64_t at = 0; at < piece.size();) {
    const std::uint64_t in_slot = (offset + at) % shape_.stride;
    if (in_slot >= shape_.bytes) {
      at += shape_.stride - in_slot;
      continue;
    }
    const std::uint64_t message_bytes = shape_.bytes / payloads_.size();
    const Payload payload = payloads_[in_slot / message_bytes];
    const std::uint64_t in_message = in_slot % message_bytes;
    const std::uint64_t length = std::min(message_bytes - in_message, piece.size() - at);
    write_payload(poisoned ? ~payload : payload, in_message, std::span(piece).subspan(at, length));
    at += length;
  }
  return piece;
}

void Slots::write_all(bool poisoned) {
  for (std::uint64_t offset = 0; offset < shape_.total_bytes(); offset += piece_bytes) {
    memory_->write(offset, image(offset, shape_.total_bytes(), poisoned));
  }
}

void Slots::fill() { write_all(false); }

void Slots::poison() { write_all(true); }

void Slots::verify() const {
  // The first slot counts even if unused, so that a pattern which receives nothing cannot pass.
  const std::uint64_t end = std::clamp<std::uint64_t>(uses_, 1, shape_.count) * shape_.stride;
  std::vector<std::byte> found;
  for (std::uint64_t offset = 0; offset < end; offset += piece_bytes) {
    const std::vector<std::byte> expected = image(offset, end, false);
    found.resize(expected.size());
    memory_->read(offset, found);
    if (found == expected) continue;
    const auto [wrong, right] = std::ranges::mismatch(found, expected);
    throw Failure(
        "wrong_result",
        fmt::format(
            "wrong data arrived: byte {} of {} is {:#04x} instead of {:#04x}; the MPI library, its "
            "transport or the memory is at fault",
            (offset + (wrong - found.begin())) % shape_.stride, shape_.bytes,
            std::to_integer<int>(*wrong), std::to_integer<int>(*right)));
  }
}

}  // namespace nodebench::interconnect
