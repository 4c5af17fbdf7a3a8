#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "import/importers.hpp"
#include "import/nvbandwidth_matrix.hpp"

namespace nodebench::foreign {
namespace {

/// The cells are strings.
void read_matrix(const Json& test, const Hints& hints, Source& source) {
  Matrix matrix{.test = test.at("name"), .description = test.at("bandwidth_description")};
  const Json& rows = test.at("bandwidth_matrix");
  // A test of two flows stacks three square matrices under the description of the last.
  const bool stacked = has(matrix.description, "Total") && rows.size() == 3 * rows.at(0).size();
  const std::size_t height = stacked ? rows.size() / 3 : rows.size();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (stacked) {
      const std::size_t part = 1 + row / height;
      const char* verb = has(matrix.test, "write") ? "Write" : "Read";
      matrix.description = part == 3 ? "(column) Total" : fmt::format("(column) {}{}", verb, part);
    }
    for (std::size_t column = 0; column < rows.at(row).size(); ++column) {
      const std::string cell = rows.at(row).at(column);
      if (cell != "N/A" && !number(cell)) source.cut_at(cell);
      add_cell(source, hints, matrix, std::to_string(row % height), std::to_string(column),
               number(cell).value_or(0));
    }
  }
}

}  // namespace

Source read_nvbandwidth_json(const Json& document, const Hints& hints) {
  const Json& run = document.at("nvbandwidth");
  const std::string version = run.value("version", "");
  Source source{.tool = "nvbandwidth",
                .version = std::string(after(version, "v").value_or(version))};
  if (run.contains("error")) source.cut_at(run.at("error").get<std::string>());
  for (const Json& gpu : run.value("GPU Device list", Json::array()))
    add_gpu(source, gpu.get<std::string>());
  for (const Json& test : run.value("testcases", Json::array())) {
    const CaseName name("nvbandwidth/" + slug(test.at("name").get<std::string>()));
    const std::string status = test.at("status");
    if (status == "Passed") {
      read_matrix(test, hints, source);
    } else if (status == "Waived") {
      source.skipped.emplace_back(name, "nvbandwidth waived it on this hardware");
    } else {
      source.add({.name = name, .error = "nvbandwidth left it with the status " + status});
    }
  }
  return source;
}

}  // namespace nodebench::foreign
