#include "analysis/compare/inventory.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench {
namespace {

int count_in(const Facts& facts, std::string_view key) {
  return static_cast<int>(
      std::clamp(std::strtol(fact(facts, key).c_str(), nullptr, 10), 0L, 1L << 30));
}

/// A job that sees fewer GPUs than it was given has not hidden those.
bool job_may_hide(const Facts& facts, int seen) {
  const std::string container = fact(facts, "environment.NVIDIA_VISIBLE_DEVICES");
  const std::string given = fact(facts, "environment.CUDA_VISIBLE_DEVICES");
  // Slurm hides all the GPUs from a job that asked for none, and sets no variable then.
  if (given.empty())
    return (seen == 0 && facts.contains("environment.SLURM_JOB_ID")) ||
           (!container.empty() && container != "all");
  const bool names_gpus = std::isdigit(static_cast<unsigned char>(given[0])) != 0 ||
                          given.starts_with("GPU-") || given.starts_with("MIG-");
  return !names_gpus || std::ssize(split(given, ",")) <= seen;
}

}  // namespace

Inventory::Inventory(const Facts& facts)
    : cpu(fact(facts, "machine.cpu_model")),
      gpu(fact(facts, "gpu.name")),
      cores(count_in(facts, "machine.cores")),
      memory_bytes(std::strtod(fact(facts, "machine.memory_bytes").c_str(), nullptr)),
      gpus(count_in(facts, "gpu.count")) {
  if (!facts.contains("gpu.count")) return;
  // The PCI bus shows hidden GPUs too.
  const int on_bus = count_in(facts, "machine.gpus");

  if (!job_may_hide(facts, gpus)) {
    most_gpus = gpus;
  } else if (on_bus >= std::max(gpus, 1)) {
    most_gpus = on_bus;
  }
}

Names shortfalls(const Inventory& node, const Inventory& full, std::string_view where) {
  Names all;
  if (node.most_gpus && *node.most_gpus < full.gpus)
    all.push_back(
        fmt::format("it has {}, against {} {}", counted(*node.most_gpus, "GPU"), full.gpus, where));
  if (node.has_less_memory_than(full)) {
    all.push_back(fmt::format("it has {} GiB of memory, against {} {}",
                              format_number(node.memory_bytes / gib),
                              format_number(full.memory_bytes / gib), where));
  }
  if (node.cores > 0 && node.cores < full.cores)
    all.push_back(
        fmt::format("it has {}, against {} {}", counted(node.cores, "core"), full.cores, where));
  return all;
}

}  // namespace nodebench
