#pragma once

#include <cstdint>
#include <optional>

#include "gpu/site.hpp"
#include "gpu/tally.hpp"
#include "harness/case.hpp"
#include "topo/buffer.hpp"

namespace nodebench::gpu {

/// Owned memory at a Site. Managed memory starts on the GPU.
class Region {
 public:
  Region(Site site, std::uint64_t bytes);

  template <class T>
  T* as() const {
    return buffer_ ? buffer_->as<T>() : memory_->as<T>();
  }
  std::uint64_t size() const { return bytes_; }

  /// The sum of `term(i)` for all i below `count`, computed by the processor whose memory this is.
  /// So filling and checking do not depend on the link that is measured.
  template <class Term>
  std::uint64_t sum(const Term& term, std::uint64_t count) const {
    if (buffer_) return sum_on_cpu(term, count);
    tally_.add(term, count);
    return tally_.take();
  }

  /// Fills it with random words, and returns what ReadWords sums them to.
  std::uint64_t write_payload(std::uint64_t seed) const;
  /// Throws unless it holds that payload.
  void check_payload(std::uint64_t seed) const;

  /// Asks the driver not to move pageable memory to a coherent GPU that uses it.
  void keep_on_host() const;

  /// Adds where the pages of host memory lie. Throws if they left the node they were bound to.
  void inspect_into(Findings& findings) const;

 private:
  Site site_;
  std::uint64_t bytes_;
  Tally tally_;
  std::optional<Buffer> buffer_;
  std::optional<cuda::Memory> memory_;
};

/// Queues the move of a managed Region to the stream's GPU, or to the host.
void prefetch(const Region& region, Processor to, const cuda::Stream& stream);

/// Throws unless `right` of `count` items were.
void require_all_right(std::uint64_t right, std::uint64_t count);

}  // namespace nodebench::gpu
