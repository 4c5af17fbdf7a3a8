#include "harness/cuda/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <fstream>
#include <stdexcept>

#include "common/task.hpp"
#include "harness/cuda/handles.hpp"

namespace nodebench::cuda {
namespace {

std::string bus_id_of(int device) {
  std::array<char, 32> text{};
  check(cudaDeviceGetPCIBusId(text.data(), text.size(), device), "asking for the GPU's address");
  std::string id = text.data();
  for (char& c : id) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return id;
}

std::optional<int> host_node_of(const std::string& bus_id) {
  int node = -1;
  if (std::ifstream("/sys/bus/pci/devices/" + bus_id + "/numa_node") >> node && node >= 0) {
    return node;
  }
  return std::nullopt;
}

std::optional<int> memory_node_of([[maybe_unused]] int device) {
#if CUDART_VERSION >= 12020
  // Older drivers do not know these attributes.
  int config = cudaDeviceNumaConfigNone;
  int node = -1;
  if (cudaDeviceGetAttribute(&config, cudaDevAttrNumaConfig, device) == cudaSuccess &&
      config == cudaDeviceNumaConfigNumaNode &&
      cudaDeviceGetAttribute(&node, cudaDevAttrNumaId, device) == cudaSuccess) {
    return node;
  }
#endif
  return std::nullopt;
}

IdList peers_of(int device, int count) {
  IdList peers;
  for (int other = 0; other < count; ++other) {
    if (other == device) continue;
    int can = 0;
    check(cudaDeviceCanAccessPeer(&can, device, other), "asking for peer access");
    if (can != 0) peers.push_back(other);
  }
  return peers;
}

Device inspect_device(int index, int count) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "asking for the GPU's properties");
  // These three are no longer among the properties in CUDA 13.
  const auto attribute = [index](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, index), "asking for the GPU's properties");
    return value;
  };
  const std::string bus_id = bus_id_of(index);
  return {.index = index,
          .name = properties.name,
          .bus_id = bus_id,
          .major = properties.major,
          .minor = properties.minor,
          .multiprocessors = properties.multiProcessorCount,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .fp32_per_fp64 = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio),
          .sm_hertz = 1e3 * attribute(cudaDevAttrClockRate),
          .memory_hertz = 1e3 * attribute(cudaDevAttrMemoryClockRate),
          .memory_bus_bits = properties.memoryBusWidth,
          .memory_bytes = properties.totalGlobalMem,
          .l2_bytes = static_cast<std::uint64_t>(properties.l2CacheSize),
          .ecc = properties.ECCEnabled != 0,
          .pages_on_demand = properties.concurrentManagedAccess != 0,
          .coherent = properties.pageableMemoryAccess != 0 &&
                      properties.pageableMemoryAccessUsesHostPageTables != 0,
          .host_node = host_node_of(bus_id),
          .memory_node = memory_node_of(index),
          .peers = peers_of(index, count),
          .nvml = Nvml(bus_id)};
}

std::string why_none(cudaError_t status, const Gpus& gpus) {
  if (gpus.driver_version == 0) return "no NVIDIA driver is installed; run on a node with a GPU";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the NVIDIA driver runs CUDA {} at most, but this was built with {}; rebuild with an older "
        "toolkit, or update the driver",
        format_version(gpus.driver_version), format_version(gpus.runtime_version));
  }
  if (status != cudaSuccess && status != cudaErrorNoDevice) {
    return "CUDA did not start: " + explain(status);
  }
  if (const auto visible = environment_text("CUDA_VISIBLE_DEVICES")) {
    return fmt::format("CUDA_VISIBLE_DEVICES='{}' leaves no GPU; change or unset it", *visible);
  }
  return "the NVIDIA driver sees no GPU; in a job, ask for one, as with srun --gpus=1";
}

}  // namespace

Gpus find_gpus() {
  Gpus gpus;
  cudaDriverGetVersion(&gpus.driver_version);
  gpus.runtime_version = CUDART_VERSION;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    gpus.why_none = why_none(status, gpus);
    return gpus;
  }
  try {
    for (int index = 0; index < count; ++index)
      gpus.devices.push_back(inspect_device(index, count));
  } catch (const std::runtime_error& error) {
    gpus.devices.clear();
    gpus.why_none = error.what();
  }
  return gpus;
}

std::string format_version(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

IdList nearest_cpus(const Device& device, const Topology& topology, const IdList& allowed) {
  IdList near;
  for (const int cpu : allowed) {
    if (topology.cpu(cpu).node == device.host_node) near.push_back(cpu);
  }
  return near.empty() ? allowed : near;
}

IdList nearest_devices(const std::vector<Device>& devices, const Topology& topology,
                       const IdList& cpus) {
  IdList all;
  IdList near;
  for (const Device& device : devices) {
    all.push_back(device.index);
    if (std::ranges::any_of(cpus,
                            [&](int cpu) { return topology.cpu(cpu).node == device.host_node; })) {
      near.push_back(device.index);
    }
  }
  return near.empty() ? all : near;
}

}  // namespace nodebench::cuda
