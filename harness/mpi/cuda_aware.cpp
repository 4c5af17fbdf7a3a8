#include "harness/mpi/cuda_aware.hpp"

#include "harness/mpi/library.hpp"

namespace nodebench {

Flag cuda_aware_flag(std::optional<bool>& target) {
  return value_flag("--cuda-aware", "yes|no",
                    "Whether MPI takes device pointers; if not, data is staged through pinned "
                    "memory (default: ask the library)",
                    target, one_of<bool>({{"yes", true}, {"no", false}}));
}

bool is_cuda_aware(World& world, std::optional<bool> flag) {
  const bool here = flag ? *flag : mpi_reports_cuda_support();
  return world.max(here ? 0 : 1) == 0;
}

}  // namespace nodebench
