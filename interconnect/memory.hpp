#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "common/json.hpp"
#include "harness/setup.hpp"
#include "topo/buffer.hpp"

namespace nodebench::interconnect {

/// Where messages start and end. This class is host memory that someone else owns.
class Memory {
 public:
  explicit Memory(void* data) : data_(static_cast<std::byte*>(data)) {}
  virtual ~Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  /// The address that MPI is given. It may be a device's, or that of a staging copy.
  std::byte* data() const { return data_; }

  // Timed: what it takes to get a message to `data()` and back from there.
  virtual void before_send(std::size_t /*offset*/, std::size_t /*bytes*/) {}
  virtual void after_receive(std::size_t /*offset*/, std::size_t /*bytes*/) {}

  // Not timed: the memory itself, never the staging copy.
  virtual void write(std::size_t offset, std::span<const std::byte> bytes);
  virtual void read(std::size_t offset, std::span<std::byte> bytes) const;

  /// For checking where the pages landed, if they are ours.
  virtual const Buffer* pages() const { return nullptr; }

 private:
  std::byte* data_;
};

/// The kind of memory that --buffer-location asks for, as this rank has it.
struct MemorySource {
  enum class Kind { host, device, staged };

  Kind kind = Kind::host;
  std::function<std::unique_ptr<Memory>(std::size_t bytes)> allocate{};
  std::uint64_t cache_bytes = 0;  ///< the last cache in front of it; 0 if unknown
  std::string device{};           ///< the GPU's bus id
  std::function<void(Json& context)> describe{};
  std::optional<Reason> skip{};
  std::vector<Warning> warnings{};
  std::set<int> hidden_ranks{};  ///< on this host, whose GPUs the library would fail to open
};

MemorySource host_memory(const Setup& setup);

}  // namespace nodebench::interconnect
