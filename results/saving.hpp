#pragma once

#include "common/output_file.hpp"

namespace nodebench {

/// The path of a run's result. It always tells of the latest run, and a whole result that a partial
/// or failed one displaces is kept beside it as NAME.previous.
class ResultFile {
 public:
  /// Changes nothing on disk. Throws UsageError if the file could not be written.
  explicit ResultFile(const std::filesystem::path& path) : file_(path) {}

  /// Then it is saved only once.
  bool is_stream() const { return file_.is_stream(); }

  /// `whole`: the run has ended, it measured something, and nothing failed.
  void save(std::string_view text, bool whole);

 private:
  OutputFile file_;
  bool saved_ = false;
  bool made_previous_ = false;
};

}  // namespace nodebench
