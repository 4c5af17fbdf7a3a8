#include "driver/mpi_launch.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace nodebench::driver {
namespace {

/// The ranks spread evenly, so two for each L3 or NUMA node give a pair at every distance. That is
/// all that the quick preset needs, and hundreds of ranks take seconds to start.
int ranks_for(Preset preset, const Json& node) {
  const int cores = node.at("placements").back().at("threads");
  if (preset != Preset::quick) return cores;
  const Json& machine = node.at("machine");
  const Json& caches = machine.at("caches");
  const int last_caches = caches.empty() ? 1 : caches.back().at("count").get<int>();
  const auto nodes = static_cast<int>(machine.at("numa_nodes").size());
  return std::min(cores, 2 * std::max(last_caches, nodes));
}

std::optional<Reason> obstacle(const Json& node, const std::string& program, int ranks) {
  const std::string mpiexec = NODEBENCH_MPIEXEC;
  if (const Json& launcher = node.at("launch").at("launcher"); launcher.is_string()) {
    return Reason{"no_launcher",
                  fmt::format("{0} started this run, and launchers do not nest; run `{0} -n N {1}`",
                              launcher.get<std::string>(), program)};
  }
  if (mpiexec.ends_with("srun"))
    return Reason{"no_launcher",
                  fmt::format("this MPI starts only by srun; run `srun -n N {}`", program)};
  if (access(mpiexec.c_str(), X_OK) != 0) {
    return Reason{
        "no_launcher",
        fmt::format(
            "the launcher of the MPI that it was built with is missing; run `mpirun -n N {}`",
            program)};
  }
  if (ranks < 2) return Reason{"too_few_cpus", "it needs two cores, and this run has one thread"};
  return {};
}

}  // namespace

/// Open MPI and MPICH's Hydra take the same words. The ranks divide our CPU mask themselves.
Process mpi_launcher(int ranks) {
  return {.command = {NODEBENCH_MPIEXEC, "-host", fmt::format("localhost:{}", ranks), "-n",
                      std::to_string(ranks), "--bind-to", "none"},
          .variables = {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"},
          // Seeing a Slurm job, a launcher would go by its nodes and its count of tasks instead.
          .hidden = {"SLURM_JOBID=", "SLURM_NODELIST="}};
}

void use_mpi(Invocation& invocation, Preset preset, const Json& node) {
  invocation.ranks = ranks_for(preset, node);
  invocation.skip = obstacle(node, invocation.suite->program, invocation.ranks);
}

}  // namespace nodebench::driver
