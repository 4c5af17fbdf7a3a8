#pragma once

#include "topo/id_list.hpp"

namespace nodebench {

/// The CPUs that the process had when it was started.
IdList cpus_at_start();

/// The calling thread's CPU mask.
IdList thread_cpus();
/// Returns 0, or the errno of a refusal.
[[nodiscard]] int bind_thread(const IdList& cpus);

}  // namespace nodebench
