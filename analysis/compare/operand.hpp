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

/// One side of a comparison: a result file, another tool's log, or a reference machine.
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
  std::vector<std::string> losses{};  ///< why cases are missing: a stopped run, a crashed suite
  /// A reference machine has these, and no rows, figures or headlines.
  std::vector<Published> published{};
};

/// What the driver hands down to whatever opens files.
struct Loader {
  /// Gives any file as a result in our format. Throws UsageError.
  Json (*read)(const std::filesystem::path&);
  const Manifests* suites;
};

/// `argument` is a path or @machine. Throws UsageError, naming it and the cause.
Operand load_operand(const std::string& argument, const Loader& loader);

/// The same for each, with names that differ from one another.
std::vector<Operand> load_operands(const std::vector<std::string>& arguments, const Loader& loader);

/// One operand for each value of the tag, in which each file's rounds are further rounds. Reference
/// machines stay as they are. Throws UsageError if a file lacks the tag.
std::vector<Operand> group_by_tag(std::vector<Operand> operands, const std::string& tag);

}  // namespace nodebench
