#pragma once
#include "driver/round.hpp"

namespace nodebench::driver {

/// Has a suite start on this node alone, under the launcher of the MPI that it was built with. It
/// is skipped if a launcher started us, if that launcher is missing, or with only one core.
void use_mpi(Invocation& invocation, Preset preset, const Json& node);

/// The words that start so many ranks on this host.
std::vector<std::string> mpi_launcher(int ranks);

}  // namespace nodebench::driver
