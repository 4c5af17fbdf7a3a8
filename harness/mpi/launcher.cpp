#include "harness/mpi/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace nodebench {

bool has_process_manager() {
  constexpr std::array names{"PMIX_RANK", "PMI_RANK",         "PMI_FD",
                             "PMI_PORT",  "PMI_CONTROL_PORT", "OMPI_COMM_WORLD_RANK"};
  return std::ranges::any_of(names,
                             [](const char* name) { return environment_text(name).has_value(); });
}

std::string explain_wrong_launcher(const Task& task, std::string_view library) {
  const std::string remedy =
      task.launcher == "srun"
          ? fmt::format("use `srun --mpi={}` (`srun --mpi=list` shows the choices) or mpirun",
                        library.starts_with("Open MPI") ? "pmix" : "pmi2")
          : "this launcher belongs to another MPI, so use the mpirun that came with that library";
  return fmt::format(
      "{} started {} tasks, but {}, which this program was built with, cannot join them and each "
      "would run alone as rank 0; {}",
      task.launcher, task.count, library, remedy);
}

}  // namespace nodebench
