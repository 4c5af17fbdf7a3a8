#include "topo/perf_events.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace nodebench {

std::vector<PerfEvent> hardware_events() {
  return {{"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
          {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
          {"cache_misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES}};
}

PerfCounters::PerfCounters(const std::vector<PerfEvent>& events) {
  std::vector<std::string> refused;
  bool denied = false;
  for (const PerfEvent& event : events) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = event.type;
    attributes.config = event.config;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes.inherit = 1;
    attributes.exclude_kernel = 1;  // as perf_event_paranoid 2 demands
    attributes.exclude_hv = 1;
    const long descriptor =
        syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor >= 0) {
      open_.push_back({event.name, static_cast<int>(descriptor)});
    } else {
      denied |= errno == EACCES || errno == EPERM;
      refused.push_back(event.name);
    }
  }
  if (refused.empty()) return;
  refusal_ =
      fmt::format("{} cannot be counted: {}", fmt::join(refused, ", "),
                  denied ? "perf events are denied; kernel.perf_event_paranoid must be 2 or less"
                         : "the kernel offers no such counter, as is usual in a virtual machine");
}

PerfCounters::~PerfCounters() {
  for (const Open& event : open_) close(event.descriptor);
}

std::map<std::string, double> PerfCounters::take() {
  std::map<std::string, double> counts;
  for (auto& [name, descriptor, last] : open_) {
    Reading now;
    if (read(descriptor, &now, sizeof now) != sizeof now) continue;
    if (now.running > last.running) {
      counts[name] = static_cast<double>(now.count - last.count) *
                     static_cast<double>(now.enabled - last.enabled) /
                     static_cast<double>(now.running - last.running);
    }
    last = now;
  }
  return counts;
}

}  // namespace nodebench
