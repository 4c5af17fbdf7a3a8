#include "topo/buffer.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "common/error.hpp"
#include "common/units.hpp"

namespace nodebench {

bool uses_huge_pages(std::size_t bytes, const Placement& placement, int sharers) {
  if (placement.pages != Pages::automatic) return placement.pages == Pages::huge;
  // A page lands on one NUMA node, so threads must not share many of them.
  return placement.huge_page_bytes > 0 &&
         (sharers == 1 || bytes / sharers >= 4 * placement.huge_page_bytes);
}

Buffer::Buffer(std::size_t bytes, const Placement& placement, int sharers)
    : bytes_(bytes), huge_(uses_huge_pages(bytes, placement, sharers)) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t unit = huge_ ? std::max<std::size_t>(placement.huge_page_bytes, page) : page;
  const std::size_t usable = round_up(std::max<std::size_t>(bytes, 1), unit);
  // The inaccessible margins give the alignment, stop overruns, and keep the kernel from merging
  // this mapping with a neighbour, so that it has a count of huge pages of its own.
  const std::size_t mapped = usable + unit + page;
  void* mapping = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping != MAP_FAILED) {
    mapping_ = {mapping, Unmap{mapped}};
    const auto address = reinterpret_cast<std::uintptr_t>(mapping);
    data_ = static_cast<char*>(mapping) + (round_up(address + 1, unit) - address);
  }
  if (!mapping_ || mprotect(data_, usable, PROT_READ | PROT_WRITE) != 0) {
    throw Failure("no_memory", fmt::format("cannot allocate {}: {}; lower --max-memory",
                                           format_bytes(bytes), std::strerror(errno)));
  }
  // A refusal needs no error: the share of huge pages is measured afterwards.
  madvise(data_, usable, huge_ ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (!placement.bind_memory) return;
  if (const int error = placement.binder.bind_memory(data_, usable, placement.memory)) {
    throw Failure("wrong_placement",
                  fmt::format("cannot place memory as {}: {}; leave --mem out",
                              to_string(placement.memory), std::strerror(error)));
  }
}

void Buffer::Unmap::operator()(void* mapping) const { munmap(mapping, bytes); }

}  // namespace nodebench
