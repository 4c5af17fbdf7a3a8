#pragma once

#include <memory>

#include "harness/world.hpp"

namespace nodebench {

/// For Suite::make_world. A process started alone gets the plain World and never initialises MPI,
/// so call MPI only where `size()` is above 1. Otherwise the world is MPI_COMM_WORLD, only the main
/// thread may call MPI, and destroying the world finalises it.
/// Throws UsageError if the launcher's tasks cannot form one world, as in a build without MPI.
std::unique_ptr<World> make_mpi_world();

/// The same at MPI_THREAD_SINGLE, for a suite that has no team of threads. At any higher level
/// Open MPI 4 takes locks, which add a third to the latency of a small message.
std::unique_ptr<World> make_single_threaded_mpi_world();

}  // namespace nodebench
