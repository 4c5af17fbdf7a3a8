#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <filesystem>
#include "analysis/compare/published.hpp"
#include "common/json.hpp"
#include "results/figure.hpp"
#include "results/manifest.hpp"

namespace nodebench {

/// What an operand records of its set-up, as text: under the keys of SetupDifference, each
/// variable under "environment.NAME" and each warning under "warning.CODE".
using Facts = std::map<std::string, std::string, std::less<>>;

/// One side of a comparison: a result file, another tool's log, a folder, or a reference machine.
struct Operand {
  std::string name;      ///< to show; untrusted text
  std::string argument;  ///< the path or @machine that was given
  /// Never null. It has the object `nodebench`, in which any key may be missing.
  std::shared_ptr<const Json> context;
  const Manifests* suites = nullptr;  ///< that it was read with
  std::vector<Row> rows{};
  std::vector<Figure> figures{};
  Headlines headlines{};
  std::map<CaseName, std::string> skipped{};  ///< the reason for each case that did not run
  std::vector<std::string>
      losses{};  ///< a stopped run, a crashed suite, a part far behind its like
  /// A reference machine has these, and no rows, figures or headlines.
  std::vector<Published> published{};
  std::map<std::string, Facts> hosts{};  ///< those of a folder
};

/// What the driver hands down to whatever opens files.
struct Loader {
  /// Gives any file as a result in our format. Throws UsageError.
  Json (*read)(const std::filesystem::path&);
  const Manifests* suites;
};

/// Throws UnreadableFile.
Operand load_file(const std::filesystem::path& path, const Loader& loader);

/// `argument` is a path or @machine. Throws UsageError, naming it and the cause.
Operand load_operand(const std::string& argument, const Loader& loader);

/// The same for each, with names that differ from one another. The files of a folder are pooled.
std::vector<Operand> load_operands(const std::vector<std::string>& arguments, const Loader& loader);

/// Slurm's name for the node, or else its host name, or else that of its file.
std::string host_of(const Json& context, const std::filesystem::path& file);

/// Sets its figures and headlines from its rows.
void derive_figures(Operand& operand);

}  // namespace nodebench
