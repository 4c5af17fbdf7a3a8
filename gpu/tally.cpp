#include "gpu/tally.hpp"

namespace nodebench::gpu {

Tally::Tally(int device)
    : stream_(device), total_(cuda::Memory::on_device(device, sizeof(std::uint64_t))) {
  stream_.fill(total(), 0, total_.size());
  stream_.wait();
}

std::uint64_t Tally::take() const {
  std::uint64_t value = 0;
  stream_.copy(&value, total(), sizeof value);
  stream_.wait();
  stream_.fill(total(), 0, sizeof value);
  stream_.wait();
  return value;
}

}  // namespace nodebench::gpu
