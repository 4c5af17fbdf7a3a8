#include "gpu/region.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "common/error.hpp"
#include "gpu/payload_kernels.hpp"
#include "harness/inspect.hpp"

namespace nodebench::gpu {
namespace {

// CUDA 13 names places by a struct, and 12 by a number.
#if CUDART_VERSION >= 13000
cudaMemLocation location_of(Processor processor, int device) {
  if (processor == Processor::cpu) return {.type = cudaMemLocationTypeHost, .id = 0};
  return {.type = cudaMemLocationTypeDevice, .id = device};
}

cudaError_t prefetch_async(const Region& region, cudaMemLocation to, cudaStream_t stream) {
  return cudaMemPrefetchAsync(region.as<void>(), region.size(), to, 0, stream);
}
#else
int location_of(Processor processor, int device) {
  return processor == Processor::cpu ? cudaCpuDeviceId : device;
}

cudaError_t prefetch_async(const Region& region, int to, cudaStream_t stream) {
  return cudaMemPrefetchAsync(region.as<void>(), region.size(), to, stream);
}
#endif

void touch(const Buffer& buffer, const Placement& placement) {
  Team(placement).run([&](int thread) {
    const auto start = [&](std::size_t t) { return buffer.size() * t / placement.threads; };
    std::memset(buffer.as<char>() + start(thread), 0, start(thread + 1) - start(thread));
  });
}

/// cudaHostAlloc follows the CPUs and the memory policy of the thread that calls it.
cuda::Memory allocate_pinned(const Site& site, std::uint64_t bytes) {
  const auto allocate = [&] {
    const Placement& host = site.host;
    static_cast<void>(host.binder.bind_thread(host.cpus));  // the pages' place is checked later
    if (host.bind_memory) static_cast<void>(host.binder.bind_thread_memory(host.memory));
    cuda::use_device(site.device);
    cuda::Memory memory = cuda::Memory::pinned(bytes);
    std::memset(memory.as<void>(), 0, bytes);
    return memory;
  };
  return std::async(std::launch::async, allocate).get();
}

}  // namespace

Region::Region(Site site, std::uint64_t bytes)
    : site_(std::move(site)), bytes_(bytes), tally_(site_.device) {
  if (site_.kind == MemoryKind::pinned && site_.host.pages == Pages::automatic) {
    buffer_ = Buffer::view(memory_.emplace(allocate_pinned(site_, bytes)).as<void>(), bytes);
  } else if (site_.on_host()) {
    touch(buffer_.emplace(bytes, with_one_page_size(site_.host)), site_.host);
    // Only our own pages can obey --pages.
    if (site_.kind == MemoryKind::pinned) memory_ = cuda::Memory::registered(as<void>(), bytes);
  } else if (site_.kind == MemoryKind::device) {
    memory_ = cuda::Memory::on_device(site_.device, bytes);
    // It may still hold the right answer of the case before.
    tally_.stream().fill(as<void>(), 0, bytes);
  } else if (site_.kind == MemoryKind::managed) {
    memory_ = cuda::Memory::managed(site_.device, bytes);
    prefetch(*this, Processor::gpu, tally_.stream());
  }
  tally_.stream().wait();
}

std::uint64_t Region::write_payload(std::uint64_t seed) const {
  return sum(WriteWords{as<std::uint64_t>(), seed}, bytes_ / 8);
}

void Region::check_payload(std::uint64_t seed) const {
  require_all_right(sum(MatchWords{as<std::uint64_t>(), seed}, bytes_ / 8), bytes_ / 8);
}

void Region::keep_on_host() const {
  if (site_.kind != MemoryKind::pageable) return;
  cuda::check(cudaMemAdvise(as<void>(), bytes_, cudaMemAdviseSetPreferredLocation,
                            location_of(Processor::cpu, 0)),
              "advising that memory stay on the host");
}

void Region::inspect_into(Findings& findings) const {
  if (!buffer_) return;
  const Findings own = inspect(Team(site_.host), {{&*buffer_}});
  for (const Warning& warning : own.warnings) add_warning(findings.warnings, warning);
  // Of several regions, the worst counts.
  for (const char* const key : {"placed_page_share", "huge_page_share"}) {
    if (!own.counters.contains(key)) continue;
    double& share = findings.counters.try_emplace(key, 1).first->second;
    share = std::min(share, own.counters.at(key));
  }
}

void prefetch(const Region& region, Processor to, const cuda::Stream& stream) {
  cuda::use_device(stream.device());
  cuda::check(prefetch_async(region, location_of(to, stream.device()), stream.get()),
              "prefetching managed memory");
}

void require_all_right(std::uint64_t right, std::uint64_t count) {
  if (right == count) return;
  throw Failure("wrong_result", fmt::format("verification failed: {} of {} values are right; "
                                            "suspect the memory or the link, and look "
                                            "for Xid errors in the kernel's log",
                                            right, count));
}

}  // namespace nodebench::gpu
