#include "import/message.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace nodebench::foreign {
namespace {

/// Messages in flight, by default, in both tools and in mpi_bench.
constexpr double window = 64;

}  // namespace

std::string message_name(std::string_view tool, const MessageTable& table,
                         std::optional<double> bytes) {
  const bool of_a_pair =
      table.is_ours && (has(table.pattern, "latency") || has(table.pattern, "bandwidth") ||
                        table.pattern == "put" || table.pattern == "get");
  std::string name = fmt::format("{}/{}", table.is_ours ? "mpi" : slug(tool), table.pattern);
  if (bytes) name += fmt::format("/bytes:{:.0f}", *bytes);
  if (of_a_pair) return name + "/distance:?" + table.keys;
  name += table.ranks > 0 ? fmt::format("/ranks:{:.0f}", table.ranks) : "/ranks:?";
  return name + "/hosts:?" + table.keys;
}

Row latency_row(std::string_view tool, const MessageTable& table, std::optional<double> bytes,
                double microseconds) {
  const double trips = table.is_ours && table.pattern == "latency" ? 2 : 1;
  return {.name = message_name(tool, table, bytes),
          .seconds = trips * microseconds / 1e6,
          .counters = {{"latency_ns", microseconds * 1e3}}};
}

Row bandwidth_row(std::string_view tool, const MessageTable& table, double bytes,
                  double bytes_per_second) {
  const double flows = table.pattern == "bibandwidth" ? 2 : std::max(1.0, table.ranks / 2);
  return {.name = message_name(tool, table, bytes),
          .seconds = flows * window * bytes / bytes_per_second,
          .counters = {{"bytes_per_second", bytes_per_second},
                       {"messages_per_second", bytes_per_second / bytes}}};
}

}  // namespace nodebench::foreign
