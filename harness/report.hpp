#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "harness/measure.hpp"
#include "harness/options.hpp"
#include "harness/suite.hpp"
#include "results/saving.hpp"

namespace nodebench {

/// The result of a running suite, on rank 0. It reaches the output file every ten seconds or so,
/// and stdout at the end. The signal thread may call `finish` at any moment.
class Report {
 public:
  /// Throws UsageError if the output file could not be written.
  Report(std::string program, const std::vector<std::string>& command, const Options& options,
         const Setup& setup, const Plan& plan, const std::string& energy_status);

  void add(const Measurement& measurement);

  /// Only the first call does anything.
  void finish(bool partial);

 private:
  /// Prints it, unless it has been printed before.
  void warn(const Warning& warning);
  /// Case by case, in the order of the plan.
  std::vector<Row> rows() const;
  std::string render(bool to_file, bool partial);
  std::string render_table(const std::vector<Figure>& figures, bool to_file) const;
  void save(bool partial);

  std::string program_;
  const BenchmarkOptions& options_;
  const Plan& plan_;
  std::optional<ResultFile> file_;
  std::shared_ptr<Json> context_;

  std::mutex mutex_;
  std::map<CaseName, std::vector<Row>> rows_;
  std::vector<Warning> warnings_;
  std::map<std::string, Names> skips_;                     ///< by reason
  std::map<std::size_t, std::vector<IdSet>> thread_cpus_;  ///< by the size of the team
  std::chrono::steady_clock::time_point next_save_;
  bool finished_ = false;
};

}  // namespace nodebench
