#include "analysis/fleet/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "common/error.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "results/doubts.hpp"
#include "results/json_text.hpp"
#include "results/read.hpp"
#include "results/result_file.hpp"

namespace nodebench::fleet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_files = 50'000;
constexpr std::size_t block_bytes = 16 * kib;
constexpr std::size_t max_context_bytes = mib;

std::string read_up_to(std::istream& file, std::size_t bytes) {
  std::string text(bytes, '\0');
  file.read(text.data(), std::ssize(text));
  text.resize(file.gcount());
  return text;
}

/// The file with its rows left out; empty if it does not have them last, or is cut short.
std::string without_rows(const fs::path& path) {
  std::ifstream file(path);
  constexpr int tail_bytes = 16;
  std::string tail = read_up_to(file.seekg(-tail_bytes, std::ios::end), tail_bytes);
  std::erase_if(tail, [](unsigned char c) { return std::isspace(c) != 0; });
  if (!tail.ends_with("]}")) return "";

  file.seekg(0);
  for (std::string head; file && head.size() < max_context_bytes;) {
    head += read_up_to(file, std::max(block_bytes, head.size()));
    for (const std::string_view rows : {"\"benchmarks\": [", "\"benchmarks\":["}) {
      const std::size_t start = head.find(rows);
      if (start != std::string::npos) return head.substr(0, start + rows.size()) + "]}";
    }
  }
  return "";
}

/// The context, if it has the headlines; else null.
Json context_ahead_of_rows(const fs::path& path) {
  Json context;
  if (!fs::is_regular_file(path)) return context;  // a pipe can be read only once
  try {
    take_json_objects(without_rows(path), [&](Json& result) {
      const bool ours = result.contains("/context/nodebench/headlines"_json_pointer) &&
                        result["context"]["nodebench"]["schema"] == schema_version;
      if (ours) context = std::move(result["context"]);
      return ours;
    });
  } catch (const UsageError&) {
    return {};  // reading the whole file names the cause
  }
  return context;
}

Json context_from_rows(const fs::path& path, const Loader& loader) {
  // A relative path could start with the @ of a reference machine.
  const Operand whole = load_operand(path.string().starts_with('@') ? "." / path : path, loader);
  Json context = *whole.context;
  store_headlines(whole.headlines, context["nodebench"]);
  Json& failed = context["nodebench"]["failed"] = Json::array();
  for (const Figure& figure : whole.figures) {
    if (figure.error) failed.push_back(figure.name.text());
  }
  return context;
}

/// Headlines that were stored without `invalid_headlines` heeded neither doubts nor shares of the
/// node. This gives them their shares, and returns false if only the rows can tell what is valid.
bool upgrade_headlines(Json& ours, const Manifests& suites) {
  if (ours.contains("invalid_headlines")) return true;
  bool had_part = false;
  for (const auto& [code, message] : warnings_of(ours)) {
    if (why_invalid(code) != nullptr || code == "noisy_cpu_wait" || code == "arrays_shrunk")
      return false;
    had_part |= code == "partial_mask" || code == "few_threads" || code == "gpu_mig";
  }
  for (Json& headline : ours.at("headlines")) {
    const auto& text = headline.at("case").get_ref<const std::string&>();
    Figure figure{.name = CaseName::parse(text)};
    if (figure.name.has("cores")) return false;  // the best of a sweep, and not the whole node
    if (!had_part && !figure.name.has("threads") && !figure.name.has("cpus")) continue;
    const auto named = figure.name.value("threads");
    figure.counters["cpu_threads"] = named
                                         ? std::strtod(named->c_str(), nullptr)
                                         : ours.at("placements").at(0).at("threads").get<double>();
    for (const HeadlineKind& kind : headline_kinds(suites)) {
      if (headline["key"] != kind.key) continue;
      const HeadlineKind own = kind.of_share(share_of(figure, kind.reach, ours));
      headline.update({{"key", own.key}, {"part", own.share}});
    }
  }
  return true;
}

Node node_of(const fs::path& path, Json context) {
  const Operand operand{.context = std::make_shared<const Json>(std::move(context))};
  const Json& ours = operand.context->at("nodebench");
  Node node{.file = path.string(),
            .partial = ours.at("partial"),
            .is_unchecked = !ours.contains("invalid_headlines"),
            .facts = facts_of(operand)};

  const Json slurm_node = ours.value("/launch/slurm_node"_json_pointer, Json());
  node.host = slurm_node.is_string() ? slurm_node : operand.context->at("host_name");
  if (node.host.empty()) node.host = path.stem().string();

  for (const Json& name : ours.value("failed", Json::array())) {
    node.failures.push_back(name.get<std::string>() + " failed");
  }
  for (const Json& warning : ours.at("warnings")) {
    if (warning.at("code") == "suite_failed") node.failures.push_back(warning.at("message"));
  }
  for (const Json& headline : ours.at("headlines")) {
    const std::string key = headline.at("key");
    const Reading reading{headline.at("value"),
                          CaseName::parse(headline.at("case").get<std::string>()),
                          headline.value("part", "")};
    if (reading.value < 1e-12 || reading.value > 1e18) {
      throw UnreadableFile(node.file,
                           fmt::format("it is damaged: {:.100} is {}", key, reading.value));
    }
    node.headlines[key] = reading;
  }
  for (const Json& headline : ours.value("invalid_headlines", Json::array()))
    node.invalid[headline.at("key")] = headline.at("code");
  return node;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    const std::string name = lower_case(entry.path().filename().string());
    // A name such as x.json.gz is taken too, to be listed with the reason it cannot be read.
    const bool named = name.ends_with(".json") || name.ends_with(".json.gz");
    std::error_code reported_on_reading;
    if (named && !name.starts_with('.') && !entry.is_other(reported_on_reading)) {
      files.push_back(entry.path());
    }
    if (files.size() > max_files) break;
  }
  if (error || files.empty()) {
    throw UnreadableFile(folder, error ? error.message() : "it has no *.json file");
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

Node read_node(const fs::path& path, const Loader& loader) {
  try {
    Json context = context_ahead_of_rows(path);
    const bool suffices =
        !context.is_null() && upgrade_headlines(context["nodebench"], *loader.suites);
    return node_of(path, suffices ? std::move(context) : context_from_rows(path, loader));
  } catch (const Json::exception& error) {
    throw UnreadableFile::damaged(path.string(), error);
  } catch (const fs::filesystem_error& error) {
    throw UnreadableFile(path, error.code().message());
  }
}

Node checked(Node node, const Loader& loader) {
  if (!std::exchange(node.is_unchecked, false)) return node;
  Node derived = node_of(node.file, context_from_rows(node.file, loader));
  const auto is_share = [](const auto& entry) { return !entry.second.share.empty(); };
  return derived.invalid.empty() && std::ranges::none_of(derived.headlines, is_share) ? node
                                                                                      : derived;
}

std::vector<fs::path> list_files(const std::vector<std::string>& arguments) {
  std::vector<fs::path> files;
  std::set<std::string> seen;
  for (const std::string& argument : arguments) {
    std::error_code error;
    const bool is_folder = fs::is_directory(argument, error);
    if (error && !fs::is_symlink(argument)) throw UnreadableFile(argument, error.message());
    for (const fs::path& file : is_folder ? files_in(argument) : std::vector<fs::path>{argument}) {
      if (seen.insert(fs::absolute(file).lexically_normal()).second) files.push_back(file);
    }
    if (files.size() > max_files) {
      throw UsageError(fmt::format("a fleet is limited to {} files; split it", max_files));
    }
  }
  return files;
}

std::vector<HeadlineKind> kinds_among(std::span<const Node> nodes,
                                      const std::vector<HeadlineKind>& kinds) {
  std::set<std::string> shares;
  for (const Node& node : nodes) {
    for (const auto& [key, reading] : node.headlines) shares.insert(reading.share);
  }
  return with_shares(kinds, shares);
}

}  // namespace nodebench::fleet
