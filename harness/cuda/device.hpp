#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/cuda/nvml.hpp"
#include "topo/topology.hpp"

namespace nodebench::cuda {

/// One GPU, as plain data.
struct Device {
  int index = 0;  ///< as CUDA_VISIBLE_DEVICES leaves it
  std::string name{};
  std::string bus_id{};  ///< as sysfs spells it: "0009:01:00.0"
  int major = 0;         ///< compute capability
  int minor = 0;
  int multiprocessors = 0;
  int threads_per_multiprocessor = 0;
  int fp32_per_fp64 = 0;
  double sm_hertz = 0;  ///< the highest clocks
  double memory_hertz = 0;
  int memory_bus_bits = 0;
  std::uint64_t memory_bytes = 0;
  std::uint64_t l2_bytes = 0;
  bool ecc = false;
  bool pages_on_demand = false;      ///< managed memory moves by page faults and prefetches
  bool coherent = false;             ///< it uses the CPU's page tables, as over C2C
  IdSet local_cpus{};                ///< empty if the topology does not show this GPU
  std::optional<int> host_node{};    ///< their NUMA node
  std::optional<int> memory_node{};  ///< the NUMA node that its own memory is, as on a GH200
  IdSet peers{};                     ///< the GPUs whose memory it can access
  Nvml nvml{};
  std::string failure{};  ///< why it does not answer, if so; the rest is then made up, for planning

  /// Whether it is a GPU of this machine, and not only one in a topology.
  bool is_real() const { return major > 0; }
  double peak_bytes_per_second() const { return 2 * memory_hertz * memory_bus_bits / 8; }
};

struct Gpus {
  std::vector<Device> devices{};
  std::string why_none{};  ///< cause and remedy, if there are no devices
  bool is_broken = false;  ///< there are none because the driver does not work
  int driver_version = 0;  ///< the newest CUDA that the driver runs: 12040 is 12.4
  int runtime_version = 0;
};

/// Those that CUDA finds, or for another machine's topology those that it lists. Creates no
/// context, and does not throw for want of a driver or a GPU.
Gpus find_gpus(const Topology& topology);

/// What can be planned of the NVIDIA GPUs in a topology, without CUDA. Nothing can run on them.
std::vector<Device> listed_devices(const Topology& topology);

/// 12040 as "12.4".
std::string format_version(int version);

/// The GPUs at the least distance from any of `cpus`.
IdList nearest_devices(const std::vector<Device>& devices, const Topology& topology,
                       const IdSet& cpus);

}  // namespace nodebench::cuda
