#include "interconnect/memory.hpp"

#include <algorithm>

#include "common/units.hpp"

namespace nodebench::interconnect {
namespace {

class HostMemory final : public Memory {
 public:
  explicit HostMemory(Buffer buffer) : Memory(buffer.as<void>()), buffer_(std::move(buffer)) {}
  const Buffer* pages() const override { return &buffer_; }

 private:
  Buffer buffer_;
};

}  // namespace

void Memory::write(std::size_t offset, std::span<const std::byte> bytes) {
  std::ranges::copy(bytes, data_ + offset);
}

void Memory::read(std::size_t offset, std::span<std::byte> bytes) const {
  std::copy_n(data_ + offset, bytes.size(), bytes.begin());
}

MemorySource host_memory(const Setup& setup) {
  const auto allocate = [&setup](std::size_t bytes) {
    return std::make_unique<HostMemory>(
        Buffer(bytes, with_one_page_size(setup.one_core.placement)));
  };
  return {.allocate = allocate,
          .cache_bytes = setup.topology.last_level_cache_bytes(setup.one_core.placement.cpus)};
}

}  // namespace nodebench::interconnect
