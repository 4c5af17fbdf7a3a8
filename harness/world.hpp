#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>
#include "common/error.hpp"

namespace nodebench {

/// The processes that measure together. This class is a process alone; MPI overrides it.
class World {
 public:
  virtual ~World() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }

  // Every rank must make these calls, in the same order.

  virtual double max(double value) { return value; }
  virtual std::vector<std::string> all_gather(const std::string& text) { return {text}; }

  /// The first of the ranks' complaints that is not empty.
  std::optional<std::string> first_complaint(const std::string& mine);

  /// That of each rank; an empty list if none has any.
  std::vector<std::optional<Reason>> gather_reasons(const std::optional<Reason>& mine);

  /// Runs a step that may fail on some ranks and does not communicate. If it throws on any, every
  /// rank throws the first error, so that none is left waiting.
  void together(const std::function<void()>& step);
};

}  // namespace nodebench
