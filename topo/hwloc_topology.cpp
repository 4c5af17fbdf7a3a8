// Copies what we need of hwloc's topology into a Topology.

#include <fmt/core.h>
#include <hwloc.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "topo/arm_names.hpp"
#include "topo/hwloc_devices.hpp"
#include "topo/system_file.hpp"
#include "topo/topology.hpp"

namespace nodebench {
namespace {

using Handle = std::shared_ptr<hwloc_topology>;

Handle make_handle() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) throw std::runtime_error("cannot initialise hwloc");
  hwloc_topology_set_flags(raw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
  hwloc_topology_set_io_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  return {raw, hwloc_topology_destroy};
}

std::vector<hwloc_obj_t> objects(hwloc_topology_t machine, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> found;
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_type(machine, type, object));) {
    found.push_back(object);
  }
  return found;
}

/// Memory controllers of a CPU's own come before HBM or CXL, and smaller domains before larger.
int first_touch_node(const std::vector<NumaNode>& nodes, int cpu) {
  const auto rank = [](const NumaNode& node) {
    return std::tuple(node.cpus.size(), !node.kind.empty() && node.kind != "DRAM", node.id);
  };
  const NumaNode* best = nullptr;
  for (const NumaNode& node : nodes) {
    if (node.is_host_memory() && node.cpus.contains(cpu) &&
        (best == nullptr || rank(node) < rank(*best))) {
      best = &node;
    }
  }
  return best ? best->id : -1;
}

Cpu describe_cpu(const hwloc_obj* pu, const std::vector<NumaNode>& nodes) {
  const int id = static_cast<int>(pu->os_index);
  // A part is labelled by its first CPU, which also serves where hwloc has no object for it.
  Cpu cpu{.id = id, .core = id, .l3 = -1, .node = first_touch_node(nodes, id)};
  for (const hwloc_obj* part = pu->parent; part; part = part->parent) {
    const int label = hwloc_bitmap_first(part->cpuset);
    if (part->type == HWLOC_OBJ_CORE) cpu.core = label;
    if (part->type == HWLOC_OBJ_PACKAGE) cpu.package = label;
    if (hwloc_obj_type_is_dcache(part->type) != 0) cpu.l3 = label;
  }
  if (cpu.l3 < 0) cpu.l3 = cpu.package;
  return cpu;
}

/// Of the first CPU, or of any part that holds it; empty if none has it.
std::string cpu_info(hwloc_topology_t machine, const char* key) {
  for (hwloc_obj_t part = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0); part;
       part = part->parent) {
    if (const char* value = hwloc_obj_get_info_by_name(part, key)) return std::string(trim(value));
  }
  return {};
}

std::string cpu_model(hwloc_topology_t machine) {
  const auto info = [&](const char* key) { return cpu_info(machine, key); };
  if (!info("CPUPart").empty()) return arm_core_name(info("CPUImplementer"), info("CPUPart"));
  return info("CPUModel").empty() ? "unknown" : info("CPUModel");
}

CpuIdentity cpu_identity(hwloc_topology_t machine) {
  const auto number = [&](const char* key) {
    return static_cast<int>(std::strtol(cpu_info(machine, key).c_str(), nullptr, 10));
  };
  return {cpu_info(machine, "Architecture"), cpu_info(machine, "CPUVendor"),
          number("CPUFamilyNumber"), number("CPUModelNumber")};
}

void add_distances(hwloc_topology_t machine, std::vector<NumaNode>& nodes) {
  hwloc_distances_s* matrix = nullptr;
  unsigned count = 1;
  const int status = hwloc_distances_get_by_type(machine, HWLOC_OBJ_NUMANODE, &count, &matrix,
                                                 HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
  if (status != 0 || count == 0) return;
  for (unsigned from = 0; from < matrix->nbobjs; ++from) {
    NumaNode& node = nodes.at(matrix->objs[from]->logical_index);
    for (unsigned to = 0; to < matrix->nbobjs; ++to) {
      node.distances[static_cast<int>(matrix->objs[to]->os_index)] =
          static_cast<int>(matrix->values[from * matrix->nbobjs + to]);
    }
  }
  hwloc_distances_release(machine, matrix);
}

std::vector<CoreKind> core_kinds(hwloc_topology_t machine) {
  const int count = hwloc_cpukinds_get_nr(machine, 0);
  if (count < 2) return {};
  std::vector<CoreKind> kinds;
  for (int kind = 0; kind < count; ++kind) {
    IdSet cpus;
    unsigned length = 0;
    hwloc_info_s* infos = nullptr;
    hwloc_cpukinds_get_info(machine, kind, cpus.bitmap(), nullptr, &length, &infos, 0);
    std::string name = fmt::format("kind {}", kind);
    for (unsigned i = 0; i < length; ++i) {
      name += fmt::format(", {} {}", infos[i].name, infos[i].value);
    }
    kinds.push_back({name, cpus});
  }
  return kinds;
}

std::optional<std::string> nvidia_model(const std::string& bus_id) {
  constexpr std::string_view key = "Model:";
  const auto text = read_text("/proc/driver/nvidia/gpus/" + bus_id + "/information");
  for (const std::string& line : split(text.value_or(""), "\n")) {
    if (line.starts_with(key)) return std::string(trim(line.substr(key.size())));
  }
  return {};
}

Topology snapshot(hwloc_topology_t machine) {
  Topology topology{.cpu_model = cpu_model(machine),
                    .identity = cpu_identity(machine),
                    .core_kinds = core_kinds(machine),
                    .gpus = gpus_of(machine),
                    .adapters = adapters_of(machine)};
  const hwloc_const_nodeset_t allowed_nodes = hwloc_topology_get_allowed_nodeset(machine);
  for (const hwloc_obj* node : objects(machine, HWLOC_OBJ_NUMANODE)) {
    const int id = static_cast<int>(node->os_index);
    topology.nodes.push_back({id, node->attr->numanode.local_memory, IdSet::of(node->cpuset),
                              node->subtype ? node->subtype : ""});
    if (hwloc_bitmap_isset(allowed_nodes, node->os_index) != 0) topology.allowed_nodes.insert(id);
  }
  add_distances(machine, topology.nodes);
  const hwloc_const_cpuset_t allowed_cpus = hwloc_topology_get_allowed_cpuset(machine);
  for (const hwloc_obj* pu : objects(machine, HWLOC_OBJ_PU)) {
    topology.cpus.push_back(describe_cpu(pu, topology.nodes));
    if (hwloc_bitmap_isset(allowed_cpus, pu->os_index) != 0) {
      topology.allowed_cpus.insert(topology.cpus.back().id);
    }
  }
  for (const hwloc_obj_type_t type : {HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE,
                                      HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L5CACHE}) {
    for (const hwloc_obj* object : objects(machine, type)) {
      const auto& cache = object->attr->cache;
      topology.caches.push_back({static_cast<int>(cache.depth), cache.size,
                                 static_cast<int>(cache.linesize), IdSet::of(object->cpuset)});
    }
  }
  return topology;
}

}  // namespace

Topology live_topology() {
  // hwloc's versions disagree on whether GPU memory is shown as NUMA nodes. It must be: hwloc
  // widens a binding to all the nodes that it shows into one to the hidden nodes too.
  setenv("HWLOC_KEEP_NVIDIA_GPU_NUMA_NODES", "1", 1);
  const Handle machine = make_handle();
  // In every rank, these would start a GPU's driver, call an X server or search the list of all PCI
  // names. hwloc finds the devices in sysfs without them.
  for (const char* plugin : {"pci", "cuda", "nvml", "opencl", "rsmi", "levelzero", "gl"}) {
    hwloc_topology_set_components(machine.get(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, plugin);
  }
  if (hwloc_topology_load(machine.get()) != 0) {
    throw std::runtime_error(
        fmt::format("hwloc cannot read this machine: {}; try lstopo", std::strerror(errno)));
  }
  Topology topology = snapshot(machine.get());
  // False when HWLOC_XMLFILE or HWLOC_SYNTHETIC describes some other machine.
  if (hwloc_topology_is_thissystem(machine.get()) != 0) {
    topology.binder = Binder(machine);
    topology.cpu_model = arm_cpu_model().value_or(topology.cpu_model);
    for (Gpu& gpu : topology.gpus) gpu.model = nvidia_model(gpu.bus_id).value_or(gpu.model);
  }
  if (read_selection("/sys/kernel/mm/transparent_hugepage/enabled").value_or("never") != "never") {
    topology.huge_page_bytes =
        read_number("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size").value_or(0);
  }
  return topology;
}

Topology xml_topology(const std::string& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw UnreadableFile(path, error.message());
  if (bytes > 64 * mib) throw UsageError(fmt::format("'{}' is above the limit of 64 MiB", path));

  const Handle machine = make_handle();
  if (hwloc_topology_set_xml(machine.get(), path.c_str()) != 0 ||
      hwloc_topology_load(machine.get()) != 0) {
    throw UsageError(fmt::format(
        "hwloc {} cannot load '{}': it is not hwloc XML, has no cores, or is of a newer format; "
        "write it with `lstopo --of xml` (hwloc 3: add --export-xml-flags v2)",
        HWLOC_VERSION, path));
  }
  Topology topology = snapshot(machine.get());
  if (topology.allowed_cpus.empty()) {
    throw UsageError(fmt::format(
        "'{}' has no cores to plan for; write it again with `lstopo --of xml`, unfiltered", path));
  }
  return topology;
}

Topology synthetic_topology(const std::string& description) {
  const Handle machine = make_handle();
  if (hwloc_topology_set_synthetic(machine.get(), description.c_str()) != 0 ||
      hwloc_topology_load(machine.get()) != 0) {
    throw UsageError(fmt::format("'{}' is not an hwloc synthetic description", description));
  }
  return snapshot(machine.get());
}

}  // namespace nodebench
