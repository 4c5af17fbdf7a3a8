#pragma once

#include <string>

#include "common/json.hpp"

namespace nodebench {

/// Name and version, such as "Open MPI v4.1.4".
std::string mpi_library();

/// Whether the library says that it takes CUDA device pointers. False while MPI is not running.
bool mpi_reports_cuda_support();

/// For Plan::describe: sets `mpi.library`, `mpi.standard` and `mpi.transport` if MPI is running.
void describe_mpi(Json& context);

}  // namespace nodebench
