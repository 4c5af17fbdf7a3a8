// What a build without MPI has in place of world.cpp and library.cpp.

#include <fmt/format.h>

#include "common/error.hpp"
#include "common/task.hpp"
#include "harness/mpi/library.hpp"
#include "harness/mpi/world.hpp"

namespace nodebench {

std::unique_ptr<World> make_mpi_world() {
  const Task task = current_task();
  if (task.count > 1)
    throw UsageError(fmt::format(
        "{} started {} tasks, but this program was built without MPI; start one task, or build "
        "again where CMake finds MPI",
        task.launcher, task.count));
  return std::make_unique<World>();
}

std::unique_ptr<World> make_single_threaded_mpi_world() { return make_mpi_world(); }

std::string mpi_library() { return "none"; }

bool mpi_reports_cuda_support() { return false; }

void describe_mpi(Json& /*context*/) {}

}  // namespace nodebench
