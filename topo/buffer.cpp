#include "topo/buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <numeric>

#include "common/error.hpp"
#include "common/units.hpp"

namespace nodebench {
namespace {

constexpr int populate_for_writing = 23;  // Linux 5.14; older headers lack the name

Pages pages_of(const Placement& placement) {
  if (placement.pages != Pages::automatic) return placement.pages;
  return placement.huge_page_bytes > 0 ? Pages::huge : Pages::small;
}

[[noreturn]] void refuse_memory(std::size_t bytes, Pages pages) {
  throw Failure(
      "no_memory",
      fmt::format("cannot allocate {}: {}; {}", format_bytes(bytes), std::strerror(errno),
                  pages == Pages::gigantic ? "too few 1 GiB pages are free on its NUMA nodes"
                                           : "lower --max-memory"));
}

}  // namespace

std::size_t page_bytes(const Placement& placement) {
  if (placement.pages == Pages::gigantic) return gib;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return pages_of(placement) == Pages::huge ? std::max<std::size_t>(placement.huge_page_bytes, page)
                                            : page;
}

Buffer::Buffer(std::size_t bytes, const Placement& placement)
    : bytes_(bytes), pages_(pages_of(placement)) {
  const std::size_t unit = page_bytes(placement);
  const std::size_t usable = round_up(std::max<std::size_t>(bytes, 1), unit);
  if (!map(usable, unit)) refuse_memory(bytes, pages_);
  const int error =
      placement.bind_memory ? placement.binder.bind_memory(data_, usable, placement.memory) : 0;
  if (error != 0) {
    throw Failure("wrong_placement",
                  fmt::format("cannot place memory as {}: {}; leave --mem out",
                              to_string(placement.memory), std::strerror(error)));
  }
  // Such pages are reserved for the whole host, so touching one that a node lacks ends the process.
  if (pages_ == Pages::gigantic && placement.memory.kind == MemoryPolicy::Kind::bind &&
      madvise(data_, usable, populate_for_writing) != 0 && errno != EINVAL) {
    errno = ENOMEM;
    refuse_memory(bytes, pages_);
  }
}

bool Buffer::map(std::size_t usable, std::size_t unit) {
  // The inaccessible margins give the alignment, stop overruns, and keep the kernel from merging
  // this mapping with a neighbour, so that it has a count of huge pages of its own.
  const bool is_reserved = pages_ == Pages::gigantic;
  const std::size_t mapped = is_reserved ? usable : usable + unit + sysconf(_SC_PAGESIZE);
  const int kind = is_reserved ? MAP_HUGETLB | 30 << MAP_HUGE_SHIFT : 0;
  void* mapping = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | kind, -1, 0);
  if (mapping == MAP_FAILED) return false;
  mapping_ = {mapping, [mapped](void* start) { munmap(start, mapped); }};
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  data_ = static_cast<char*>(mapping) + (is_reserved ? 0 : round_up(address + 1, unit) - address);
  // A refusal needs no error: the share of huge pages is measured afterwards.
  if (!is_reserved) madvise(data_, usable, pages_ == Pages::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return mprotect(data_, usable, PROT_READ | PROT_WRITE) == 0;
}

std::vector<Buffer> Buffer::slices(const std::vector<std::size_t>& sizes, Placement placement) {
  std::vector<Buffer> all;
  all.reserve(sizes.size());
  if (placement.pages != Pages::gigantic) {
    // Rounding a slice up to a huge page costs little while that is 2 MiB, but not at 512 MiB.
    const std::size_t mean = std::reduce(sizes.begin(), sizes.end()) / sizes.size();
    if (sizes.size() > 1 && mean < 4 * placement.huge_page_bytes)
      placement = with_one_page_size(placement);
    for (const std::size_t bytes : sizes) all.emplace_back(bytes, placement);
    return all;
  }

  // A site has too few of these for every thread to get its own, so a NUMA node's threads share.
  const bool by_node = placement.pinned && placement.memory.kind == MemoryPolicy::Kind::local;
  const auto node_of = [&](std::size_t thread) {
    return by_node ? placement.thread_nodes[thread] : -1;
  };
  std::map<int, std::size_t> totals;
  std::vector<std::size_t> offsets;
  for (const std::size_t bytes : sizes) {
    std::size_t& total = totals[node_of(offsets.size())];
    offsets.push_back(total);
    total += round_up(bytes, 64 * kib);
  }
  std::map<int, Buffer> wholes;
  for (const auto& [node, bytes] : totals) wholes.try_emplace(node, bytes, placement);
  for (std::size_t thread = 0; thread < sizes.size(); ++thread) {
    const Buffer& whole = wholes.at(node_of(thread));
    all.push_back(
        {whole.mapping_, whole.as<char>() + offsets[thread], sizes[thread], whole.pages_});
  }
  return all;
}

}  // namespace nodebench
