#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "harness/suite.hpp"
#include "interconnect/links.hpp"
#include "interconnect/options.hpp"
#include "interconnect/schedule.hpp"
#include "interconnect/trial.hpp"

namespace nodebench::interconnect {

/// --matrix: latency and bandwidth between the first ranks of pairs of hosts, a case for each
/// stage.
class Matrix {
 public:
  /// Throws UsageError if there is only one host.
  Matrix(const Options& options, std::shared_ptr<const Bench> bench);

  /// They report to this object, which must outlive them.
  std::vector<Case> cases();

  /// The links of the finished cases, and which links and hosts are slow.
  Conclusion conclude(const std::vector<Figure>& figures, Json& context) const;

 private:
  /// One case: the samples of each of its pairs.
  struct Record {
    CaseName name;
    const Stage* stage;
    std::int64_t iterations = 0;
    std::vector<std::vector<double>> seconds{};
  };

  /// One quantity over all the stages.
  struct Survey {
    std::string quantity;
    Pattern pattern;
    std::uint64_t bytes;
    double slow_factor;
    std::vector<Record> records{};
    double bytes_per_iteration = 0;  ///< of one pair; 0 for latency
  };

  void note(Record& record, std::int64_t iterations, const std::vector<double>& seconds);
  void conclude(const Survey& survey, const std::vector<Link>& links, Conclusion& conclusion,
                Json& described) const;
  int speaker(int host) const { return bench_->layout.speaker_of(bench_->layout.hosts[host]); }

  std::shared_ptr<const Bench> bench_;
  std::vector<Stage> stages_;
  Keys sample_keys_;
  std::vector<Survey> surveys_;
  mutable std::mutex mutex_;  // a conclusion may be drawn on the signal thread
};

}  // namespace nodebench::interconnect
