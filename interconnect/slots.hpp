#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "interconnect/memory.hpp"
#include "interconnect/payload.hpp"

namespace nodebench::interconnect {

/// A ring of slots, each with room for what one MPI call sends or receives: `blocks` messages.
struct SlotShape {
  /// One slot, or enough to fill `ring_bytes` and at least two.
  SlotShape(std::uint64_t message_bytes, std::size_t blocks, std::uint64_t ring_bytes);

  std::uint64_t total_bytes() const { return count * stride; }

  std::uint64_t bytes;  ///< of all its messages
  std::uint64_t stride;
  std::uint64_t count;
};

/// One rank's outgoing or incoming messages. Every slot has the same payloads.
class Slots {
 public:
  Slots(std::unique_ptr<Memory> memory, SlotShape shape, std::vector<Payload> payloads);

  /// Writes the payloads to be sent.
  void fill();
  /// Makes every byte differ from the payloads to be received.
  void poison();
  /// Starts again at the first slot, with none used.
  void rewind() { offset_ = uses_ = 0; }
  /// Throws unless every slot that was used holds its payloads.
  void verify() const;

  /// The next slot, for MPI to write. Call `received` once it has.
  std::byte* next() {
    std::byte* slot = memory_->data() + offset_;
    offset_ += shape_.stride;
    if (offset_ == shape_.total_bytes()) offset_ = 0;
    ++uses_;
    return slot;
  }
  void received(const std::byte* slot) { memory_->after_receive(offset_of(slot), shape_.bytes); }

  /// Counts slots as used that another rank has written, one-sidedly.
  void written_remotely(std::uint64_t slots) { uses_ += slots; }

  /// The next slot, ready for MPI to read.
  std::byte* next_to_send() {
    std::byte* slot = next();
    memory_->before_send(offset_of(slot), shape_.bytes);
    return slot;
  }

  std::size_t offset_of(const std::byte* slot) const { return slot - memory_->data(); }
  const Memory& memory() const { return *memory_; }

 private:
  std::vector<std::byte> image(std::uint64_t offset, std::uint64_t end, bool poisoned) const;
  void write_all(bool poisoned);

  std::unique_ptr<Memory> memory_;
  SlotShape shape_;
  std::vector<Payload> payloads_;
  std::uint64_t offset_ = 0;
  std::uint64_t uses_ = 0;
};

}  // namespace nodebench::interconnect
