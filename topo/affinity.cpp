#include "topo/affinity.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace nodebench {
namespace {

using Mask = std::array<cpu_set_t, max_cpus / CPU_SETSIZE>;

// With OMP_PROC_BIND or OMP_PLACES set, libgomp pins the main thread before any constructor runs.
// Only a .preinit_array entry comes earlier, and it can keep what it saw nowhere but in a global.
Mask mask_at_start;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

void remember_mask() { syscall(SYS_sched_getaffinity, 0, sizeof(Mask), &mask_at_start); }

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a function has no const
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_openmp)() = remember_mask;

IdList ids_of(const Mask& mask) {
  IdList ids;
  for (int id = 0; id < max_cpus; ++id) {
    if (CPU_ISSET_S(id, sizeof(Mask), mask.data())) ids.push_back(id);
  }
  return ids;
}

}  // namespace

IdList cpus_at_start() { return ids_of(mask_at_start); }

IdList thread_cpus() {
  Mask mask{};
  sched_getaffinity(0, sizeof(Mask), mask.data());
  return ids_of(mask);
}

int bind_thread(const IdList& cpus) {
  Mask mask{};
  for (const int id : cpus) CPU_SET_S(id, sizeof(Mask), mask.data());
  return sched_setaffinity(0, sizeof(Mask), mask.data()) == 0 ? 0 : errno;
}

}  // namespace nodebench
