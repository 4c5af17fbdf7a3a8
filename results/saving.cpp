#include "results/saving.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>

#include "results/read.hpp"

namespace nodebench {
namespace {

namespace fs = std::filesystem;

/// Anything but an empty file, and a result of ours that is partial or failed.
bool is_worth_keeping(const fs::path& path) {
  try {
    const Json result = Json::parse(std::ifstream(path));
    const Json& ours = result.at("context").at("nodebench");
    const std::vector<Row> rows = rows_of(result);
    return ours.at("partial") != true && !rows.empty() &&
           std::ranges::none_of(rows, [](const Row& row) { return !!row.error; }) &&
           std::ranges::count(warnings_of(ours), "suite_failed", &Warning::code) == 0;
  } catch (const std::exception&) {
    return fs::file_size(path) > 0;
  }
}

}  // namespace

void ResultFile::save(std::string_view text, bool whole) {
  const fs::path previous = file_.path().string() + ".previous";
  if (!whole && !saved_ && file_.existed() && fs::exists(file_.path())) {
    const bool is_free = !fs::exists(previous);
    if (is_worth_keeping(file_.path())) {
      fs::copy_file(file_.path(), previous, fs::copy_options::overwrite_existing);
      made_previous_ = is_free;
    }
  }
  file_.save(text);
  saved_ = true;
  // A whole result replaces the earlier one, whether or not it was saved on the way.
  if (whole && made_previous_) fs::remove(previous);
}

}  // namespace nodebench
