#include <algorithm>

#include "import/importers.hpp"
#include "import/nvbandwidth_matrix.hpp"

namespace nodebench::foreign {
namespace {

/// The test of "Running host_to_device_memcpy_ce."; empty for any other line.
std::string_view test_of(std::string_view line) {
  const std::string_view test = after(line, "Running ").value_or("");
  const bool known =
      test.ends_with("_ce.") || test.ends_with("_sm.") || test == "device_local_copy.";
  return known ? test.substr(0, test.size() - 1) : "";
}

void read_row(std::string_view line, const std::vector<std::string>& columns, const Matrix& matrix,
              const Hints& hints, Source& source) {
  const std::vector<std::string> fields = words(line);
  const auto is_cell = [](const std::string& cell) { return cell == "N/A" || decimal(cell, 2); };
  if (fields.size() != columns.size() + 1 ||
      !std::all_of(fields.begin() + 1, fields.end(), is_cell)) {
    source.cut_at(line);
    return;
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    add_cell(source, hints, matrix, fields[0], columns[i], number(fields[i + 1]).value_or(0));
  }
}

}  // namespace

Source read_nvbandwidth(const Lines& lines, const Hints& hints) {
  Source source{.tool = "nvbandwidth"};
  Matrix matrix;
  std::vector<std::string> columns;
  std::string_view awaited;  // the start of a run or a test that has no sum yet
  for (const std::string_view line : lines) {
    if (line.starts_with("nvbandwidth Version:")) {
      source.version = word_after(line, ": v");
      awaited = line;
    } else if (const auto device = after(line, "Device "); device && !awaited.empty()) {
      add_gpu(source, *device);
    } else if (const std::string_view test = test_of(line); !test.empty()) {
      if (awaited.starts_with("Running")) source.cut_at(awaited);
      matrix = {.test = std::string(test)};
      awaited = line;
    } else if (!matrix.test.empty() && (line.ends_with("(GB/s)") || line.ends_with("(ns)"))) {
      matrix.description = line;
      columns.clear();
    } else if (line.starts_with("SUM ") || line.starts_with("NOTE: The reported results")) {
      matrix.description.clear();
      awaited = {};
    } else if (!matrix.description.empty() && whole_number(line.substr(0, 1))) {
      if (columns.empty()) {
        columns = words(line);
      } else {
        read_row(line, columns, matrix, hints, source);
      }
    }
  }
  if (!awaited.empty()) source.cut_at(awaited);
  return source;
}

}  // namespace nodebench::foreign
