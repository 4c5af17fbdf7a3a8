#include "results/parts.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench {
namespace {

const Json nothing;

/// Null where the path leads nowhere.
const Json& below(const Json& root, const std::string& path) {
  const Json::json_pointer pointer(path);
  return root.contains(pointer) ? root.at(pointer) : nothing;
}

std::string text_below(const Json& root, const std::string& path) {
  const Json& value = below(root, path);
  return value.is_string() ? value.get<std::string>() : "";
}

/// Null if none of the list has that number under `key`.
const Json& numbered(const Json& list, const char* key, const std::string& number) {
  for (const Json& item : list) {
    if (item.contains(key) && item[key].is_number() && item[key].dump() == number) return item;
  }
  return nothing;
}

const Json& gpu_numbered(const std::string& number, const Json& ours) {
  return numbered(below(ours, "/gpu/devices"), "index", number);
}

std::string gpu_title(const std::string& number, const Json& ours) {
  const std::string address = text_below(gpu_numbered(number, ours), "/bus_id");
  return "GPU " + number + (address.empty() ? "" : " (" + address + ')');
}

/// By what the link was built for, so that a degraded one stays among its like.
std::string link_kind(const std::string& device, const std::string& peer, const Json& ours) {
  const Json& link = numbered(below(gpu_numbered(device, ours), "/peers"), "device", peer);
  const std::string name = text_below(link, "/link/name");
  const std::string technology = name.substr(0, name.find(' '));
  const Json& peak = below(link, "/link/peak_bytes_per_second");
  return peak.is_number() ? fmt::format("{} {:.0f} GB/s", technology, peak.get<double>() / 1e9)
                          : technology;
}

std::string domain_title(const Figure& figure, const std::string& cpu, const Json& ours) {
  if (figure.name.has("domain:core")) return "the core of CPU " + cpu;
  if (figure.name.has("domain:l3")) return "the L3 cache of CPU " + cpu;
  const long wanted = std::strtol(cpu.c_str(), nullptr, 10);
  for (const Json& node : below(ours, "/machine/numa_nodes")) {
    for (const std::string& range : split(text_below(node, "/cpus"), ",")) {
      const long first = std::strtol(range.c_str(), nullptr, 10);
      const long last = std::strtol(range.c_str() + (range.find('-') + 1), nullptr, 10);
      if (first <= wanted && wanted <= last) return "NUMA node " + below(node, "/id").dump();
    }
  }
  return "the NUMA node of CPU " + cpu;
}

std::string cpu_kind(const Figure& figure, const std::string& title, const Json& ours) {
  // Memory that is bound to some nodes is near to some CPUs and far from the others.
  const std::string policy = text_below(ours, "/placements/0/memory_policy");
  if (!policy.empty() && policy != "local") return title;
  const double cache = figure.counter("cache_bytes").value_or(0);
  const double core_kind = figure.counter("core_kind").value_or(0);
  return fmt::format("{:g} threads{} with {:.3g} MiB of cache",
                     figure.counter("cpu_threads").value_or(0),
                     core_kind > 0 ? fmt::format(" of kind {:g}", core_kind) : "", cache / mib);
}

/// PCIe between two GPUs may pass one switch or both sockets.
bool varies_by_design(const Part& part) {
  return part.source.has("peer") && !part.kind.starts_with("NVLink");
}

}  // namespace

Keys part_keys(const Figure& figure, const Names& names) {
  Keys keys;
  for (const std::string& name : names) {
    // The first socket's cases do not name it, nor does the stencil name its first GPU.
    const double unnamed = name == "device" ? figure.counter("gpu_device").value_or(0) : 0;
    keys.emplace_back(name, figure.name.value(name).value_or(fmt::format("{:g}", unnamed)));
  }
  return keys;
}

Part describe_part(const Keys& keys, const Figure& figure, const Json& ours) {
  Part part{.name = format_keys(keys), .source = figure.name};
  const auto device = value_in(keys, "device");
  if (!keys.empty() && keys[0].value == worst_of_each) {
    part.title = "each node's worst part";
  } else if (const auto peer = value_in(keys, "peer"); device && peer) {
    part.title = gpu_title(*device, ours) + " to " + gpu_title(*peer, ours);
    part.kind = link_kind(*device, *peer, ours);
  } else if (device) {
    part.title = gpu_title(*device, ours);
    part.kind = text_below(gpu_numbered(*device, ours), "/name");
  } else if (!keys.empty()) {
    part.title = keys[0].name == "cpu" ? domain_title(figure, keys[0].value, ours)
                                       : keys[0].name + ' ' + keys[0].value;
    part.kind = cpu_kind(figure, part.title, ours);
  }
  return part;
}

std::vector<Keys> parts_of_node(const Names& names, const Json& ours) {
  constexpr std::size_t most = 1024;  // a file may claim any number
  const Json& sockets = below(ours, "/machine/packages");
  std::size_t count = 0;
  if (names == Names{"device"}) count = below(ours, "/gpu/devices").size();
  if (names == Names{"socket"} && sockets.is_number_unsigned()) count = sockets;
  std::vector<Keys> all;
  all.reserve(std::min(count, most));
  for (std::size_t i = 0; i < std::min(count, most); ++i) all.push_back({{names[0], i}});
  return all;
}

std::vector<Part> with_steps_as_kinds(std::vector<Part> parts) {
  std::map<std::string, std::vector<Part*>> links;
  for (Part& part : parts) {
    if (varies_by_design(part)) links[part.kind].push_back(&part);
  }
  for (auto& [kind, alike] : links) {
    std::ranges::sort(alike, {}, &Part::value);
    int step = 1;
    for (std::size_t i = 1; i < alike.size(); ++i) {
      if (alike[i]->value > 1.2 * alike[i - 1]->value) ++step;
      if (step > 1) alike[i]->kind += fmt::format(" step {}", step);
    }
  }
  return parts;
}

void mark_laggards(std::vector<Part>& parts, bool higher_is_better) {
  std::map<std::string, std::vector<double>> speeds;
  const auto speed = [&](const Part& part) {
    return higher_is_better ? part.value : 1 / part.value;
  };
  for (const Part& part : parts) speeds[part.kind].push_back(speed(part));
  for (auto& [kind, alike] : speeds) std::ranges::sort(alike);
  for (Part& part : parts) {
    const std::vector<double>& alike = speeds.at(part.kind);
    part.is_behind = !varies_by_design(part) && speed(part) < alike[alike.size() / 2] / 2;
  }
}

}  // namespace nodebench
