#pragma once

#include <algorithm>
#include <cstdint>

#include "gpu/total.hpp"
#include "harness/cuda/launch.hpp"

namespace nodebench::gpu {

/// A stream, and one number in its GPU's memory for kernels to leave their result in.
class Tally {
 public:
  explicit Tally(int device);

  const cuda::Stream& stream() const { return stream_; }
  std::uint64_t* total() const { return total_.as<std::uint64_t>(); }

  /// Waits for the stream, and sets the number back to zero.
  std::uint64_t take() const;

  /// Queues the addition of `term(i)` for all i below `count`.
  template <class Term>
  void add(const Term& term, std::uint64_t count) const {
    constexpr std::uint64_t most_threads = 1 << 18;
    cuda::launch(SumOf<Term>{term, count, total()}, cuda::grid_for(std::min(count, most_threads)),
                 stream_);
  }

 private:
  cuda::Stream stream_;
  cuda::Memory total_;
};

/// The same sum on the calling thread.
template <class Term>
std::uint64_t sum_on_cpu(const Term& term, std::uint64_t count) {
  std::uint64_t sum = 0;
  for (std::uint64_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace nodebench::gpu
