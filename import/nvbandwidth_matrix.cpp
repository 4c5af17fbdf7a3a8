#include "import/nvbandwidth_matrix.hpp"

#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench::foreign {
namespace {

/// The output does not tell the size; this is the default of current releases.
constexpr auto default_bytes = static_cast<double>(512 * mib);

/// Of two flows at once, nvbandwidth gives one alone unless it says "Total". Its local copy counts
/// each byte once, and its pointer chase is not random. So those keep its names.
CaseName case_name(const Matrix& matrix) {
  const std::string_view test = matrix.test;
  const char* engine = test.ends_with("_ce") ? "copy" : "kernel";
  if (test.starts_with("host_to_device_memcpy") || test.starts_with("device_to_host_memcpy")) {
    return CaseName(test.starts_with("host") ? "gpu/h2d" : "gpu/d2h",
                    {{"memory", "pinned"}, {"engine", engine}, {"bytes", untold}});
  }
  const bool both =
      test.starts_with("device_to_device_bidirectional_memcpy") && has(matrix.description, "Total");
  if (both || test.starts_with("device_to_device_memcpy")) {
    return CaseName(
        has(test, "write") ? "gpu/peer/write" : "gpu/peer/read",
        {{"engine", engine}, {"access", "on"}, {"ways", both ? 2 : 1}, {"bytes", untold}});
  }
  const std::string part = slug(word_after(matrix.description, "(column)"));
  const bool is_part = part.starts_with("read") || part.starts_with("write") || part == "total";
  return CaseName("nvbandwidth/" + slug(test), is_part ? Keys{{"part", part}} : Keys{});
}

}  // namespace

void add_cell(Source& source, const Hints& hints, const Matrix& matrix, std::string_view row,
              std::string_view column, double value) {
  if (value == 0) return;
  CaseName name = case_name(matrix);
  if (has(matrix.test, "device_to_device") && !has(matrix.test, "_one_") &&
      !has(matrix.test, "_all_")) {
    name = name.with({{"device", slug(row)}, {"peer", slug(column)}});
  } else {
    name = name.with({{"device", slug(column)}});
    if (row != "0") name = name.with({{"row", slug(row)}});
  }
  const double bytes = hints.contains("bytes") ? *number(hints.at("bytes")) : default_bytes;
  const double flows = name.has("ways:2") ? 2 : 1;
  const Keys settings{{"gpu", source.gpus.empty() ? "" : slug(source.gpus.front())}};
  if (has(matrix.description, "(ns)")) {
    source.add({.name = name, .seconds = value / 1e9, .counters = {{"latency_ns", value}}},
               settings);
  } else {
    source.add({.name = name,
                .seconds = flows * bytes / (value * 1e9),
                .counters = {{"bytes_per_second", value * 1e9}}},
               settings);
  }
}

void add_gpu(Source& source, std::string_view entry) {
  const std::size_t colon = entry.find(": ");
  if (colon == std::string_view::npos || !whole_number(entry.substr(0, colon))) return;
  if (entry.starts_with("0:")) source.gpus.clear();
  entry.remove_prefix(colon + 1);
  source.gpus.emplace_back(trim(entry.substr(0, entry.find(" (0"))));
}

}  // namespace nodebench::foreign
