#pragma once

#include "analysis/contract/judge.hpp"
#include "driver/round.hpp"

namespace nodebench::driver {

/// What the suite would run with these arguments, and the GPUs that it sees.
Json plan_of(const Invocation& invocation);

/// Measures the cases that requirements name, each attempt in a new process.
class Trial {
 public:
  /// `ours` is context.nodebench, as far as it is known before measuring.
  Trial(const contract::Contract& contract, Json ours, int attempts);

  /// One finding for each of `requirements`, which are all of this suite. A figure that does not
  /// clearly pass at once gets all the attempts, and their median decides.
  std::vector<contract::Finding> run(const Invocation& invocation,
                                     const std::vector<const contract::Requirement*>& requirements);

  /// The median of each attempt at the finding's case.
  std::vector<double> attempts_of(const contract::Finding& finding) const;
  Facts facts() const;
  /// The signal that has stopped it, or 0.
  int interruption() const { return interruption_; }

 private:
  /// Returns how the suite crashed; empty if it did not.
  std::string attempt(const Invocation& invocation, const std::string& filter, int number);

  const contract::Contract* contract_;
  std::shared_ptr<Json> context_;
  int attempts_;
  Operand result_;
  int interruption_ = 0;
};

}  // namespace nodebench::driver
