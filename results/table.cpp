#include "results/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench {
namespace {

struct Column {
  const char* counter;
  const char* heading;
  std::string (*format)(double);
};

std::string whole(double value) { return fmt::format("{:.0f}", value); }
std::string giga(double value) { return format_number(value / 1e9); }
std::string mega(double value) { return format_number(value / 1e6); }

/// Those that any of the figures has.
std::vector<Column> columns_of(const std::vector<Figure>& figures) {
  std::vector<Column> columns{
      {"ranks", "ranks", whole},
      {"cpu_threads", "threads", whole},
      {"footprint_bytes", "footprint",
       [](double n) { return format_bytes(static_cast<std::uint64_t>(n)); }},
      {"items_per_second", "M items/s", mega},
      {"bytes_per_second", "GB/s", giga},
      {"traffic_bytes_per_second", "GB/s with write-allocate", giga},
      {"flops_per_second", "GFlop/s", giga},
      {"peak_share", "% of peak", [](double share) { return format_number(100 * share); }},
      {"messages_per_second", "M messages/s", mega},
      {"latency_ns", "latency ns", format_number},
      {"latency_p50_ns", "p50", format_number},
      {"latency_p99_ns", "p99", format_number},
      {"latency_max_ns", "max", format_number},
      {"tlb_penalty_ns", "of it TLB", format_number},
      {"cpu_watts", "CPU W", format_number},
      {"cycles", "cycles", whole},
      {"instructions", "instructions", whole},
      {"cache_misses", "cache misses", whole},
      {"overlap_percent", "overlap %", whole},
      {"max_error", "max error", [](double error) { return fmt::format("{:.5e}", error); }},
      {"error_steps", "after steps", whole},
  };
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::none_of(figures,
                                [&](const Figure& f) { return !!f.counter(column.counter); });
  });
  return columns;
}

}  // namespace

std::string format_spread(double spread, int samples) {
  return samples > 1 ? fmt::format("{:.1f}%", 100 * spread) : "-";
}

std::string format_table(const std::vector<Figure>& figures) {
  const std::vector<Column> columns = columns_of(figures);
  std::vector<std::vector<std::string>> lines{{"case"}};
  for (const Column& column : columns) lines[0].emplace_back(column.heading);
  lines[0].insert(lines[0].end(), {"iteration", "spread"});

  std::string failures;
  for (const Figure& figure : figures) {
    if (figure.error) {
      failures += printable(fmt::format("{} FAILED: {}", figure.name, *figure.error)) + '\n';
      continue;
    }
    std::vector<std::string>& line = lines.emplace_back(1, figure.name);
    for (const Column& column : columns) {
      const auto value = figure.counter(column.counter);
      line.push_back(value ? column.format(*value) : "");
    }
    line.push_back(format_seconds(figure.seconds));
    line.push_back(format_spread(figure.spread, figure.samples));
  }
  if (lines.size() == 1) return failures;
  return format_columns(lines, "l" + std::string(columns.size() + 2, 'r')) +
         "Medians of the repetitions; spread is (slowest - fastest) / median. GB is 10^9 bytes.\n" +
         failures;
}

}  // namespace nodebench
