#include "topo/firmware.hpp"

#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "common/text.hpp"
#include "topo/system_file.hpp"

namespace nodebench {
namespace {

namespace fs = std::filesystem;

/// Those that bear on speed. The others may name disks, servers and keys, and files get published.
constexpr std::string_view speed_parameters =
    "mitigations nosmt smt nopti pti nospectre_v1 nospectre_v2 nospectre_bhb spectre_v2 "
    "spectre_v2_user spectre_bhi "
    "spec_store_bypass_disable spec_rstack_overflow retbleed l1tf mds tsx tsx_async_abort "
    "mmio_stale_data gather_data_sampling kpti ssbd isolcpus nohz nohz_full rcu_nocbs irqaffinity "
    "maxcpus nr_cpus idle intel_idle.max_cstate processor.max_cstate cpuidle.off intel_pstate "
    "amd_pstate "
    "cpufreq.default_governor transparent_hugepage hugepages hugepagesz default_hugepagesz "
    "numa numa_balancing mem memhp_default_state init_on_alloc init_on_free iommu intel_iommu "
    "amd_iommu "
    "iommu.passthrough iommu.strict pci pcie_aspm mem_encrypt clocksource preempt nmi_watchdog";

Json text_or_null(const fs::path& path) {
  const auto text = read_text(path);
  return text && !text->empty() ? Json(*text) : Json();
}

std::set<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), {}};
}

/// The different values of the lines "KEY : VALUE" or KEY="VALUE".
Json values_in(const fs::path& path, std::string_view key, char separator) {
  std::set<std::string> values;
  for (const std::string& line : split(read_text(path).value_or(""), "\n")) {
    const std::size_t end = line.find(separator);
    if (end == std::string::npos || trim(std::string_view(line).substr(0, end)) != key) continue;
    std::string value(trim(std::string_view(line).substr(end + 1)));
    std::erase(value, '"');
    values.insert(value);
  }
  return values.empty() ? Json() : Json(fmt::format("{}", fmt::join(values, ",")));
}

Json kernel_parameters(const fs::path& root) {
  const auto line = read_text(root / "proc/cmdline");
  if (!line) return {};
  const std::vector<std::string> allowed = split(speed_parameters, " ");
  std::vector<std::string> kept;
  for (const std::string& word : split(*line, " ")) {
    if (word == "--") break;  // the rest is init's
    std::string name = word.substr(0, word.find('='));
    std::ranges::replace(name, '-', '_');  // the kernel takes either
    if (std::ranges::count(allowed, name) > 0) kept.push_back(word);
  }
  return kept;
}

Json mitigations(const fs::path& root) {
  Json states;
  for (const fs::path& file : entries_of(root / "sys/devices/system/cpu/vulnerabilities")) {
    if (const auto state = read_text(file)) states[file.filename()] = *state;
  }
  return states;
}

/// Virtual interfaces have no device. No address is recorded.
Json network_ports(const fs::path& root) {
  Json ports = Json::array();
  const auto add = [&](const std::string& name, const fs::path& folder, double gigabits) {
    const std::string node = read_text(folder / "device/numa_node").value_or("-1");
    ports.push_back(
        {{"name", name},
         {"gigabits_per_second", gigabits > 0 ? Json(gigabits) : Json()},
         {"numa_node",
          node.starts_with('-') ? Json() : Json(std::strtol(node.c_str(), nullptr, 10))}});
  };
  const auto number = [](const fs::path& file) {
    return std::strtod(read_text(file).value_or("").c_str(), nullptr);
  };
  for (const fs::path& adapter : entries_of(root / "sys/class/infiniband")) {
    for (const fs::path& port : entries_of(adapter / "ports")) {
      const bool is_active = read_text(port / "state").value_or("").ends_with("ACTIVE");
      add(adapter.filename().string() + ':' + port.filename().string(), adapter,
          is_active ? number(port / "rate") : 0);
    }
  }
  for (const fs::path& interface : entries_of(root / "sys/class/net")) {
    const std::string name = interface.filename();
    // A name such as enx0242ac110002 is the address of a USB adapter.
    if (std::error_code absent;
        !name.starts_with("enx") && fs::exists(interface / "device", absent))
      add(name, interface, number(interface / "speed") / 1000);
  }
  return ports;
}

}  // namespace

Json describe_firmware(const fs::path& root) {
  return {{"microcode", values_in(root / "proc/cpuinfo", "microcode", ':')},
          {"bios_version", text_or_null(root / "sys/class/dmi/id/bios_version")},
          {"bios_date", text_or_null(root / "sys/class/dmi/id/bios_date")},
          {"mitigations", mitigations(root)},
          {"kernel_parameters", kernel_parameters(root)},
          {"distribution", values_in(root / "etc/os-release", "PRETTY_NAME", '=')},
          {"glibc", gnu_get_libc_version()},
          {"network_ports", network_ports(root)}};
}

}  // namespace nodebench
