#pragma once

#include <filesystem>
#include "driver/process.hpp"

namespace nodebench::driver {

/// A temporary folder for what the suites write.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::filesystem::path operator/(const char* name) const { return folder_ / name; }

  /// With its stdout and stderr in the files of those names.
  Process around(Process process) const;
  /// Has a suite save to `path`, whatever that contains.
  static std::string output_flag(const std::filesystem::path& path);

 private:
  std::filesystem::path folder_;
};

}  // namespace nodebench::driver
