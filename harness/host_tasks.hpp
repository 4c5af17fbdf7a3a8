#pragma once

#include <chrono>
#include <memory>

#include "common/task.hpp"
#include "harness/world.hpp"

namespace nodebench {

/// The tasks of one launch on this host that are no MPI ranks. Each has its own result, but they
/// divide their CPUs and keep in step. The first to come listens on a local socket, and relays.
/// A task that never comes, ends or gets stuck is left out from then on, and its text is empty.
class HostTasks final : public World {
 public:
  /// Null where there are no others.
  static std::unique_ptr<HostTasks> join();

  /// Waits so long for the others to come, and twelve times as long for each later step.
  HostTasks(const Neighbourhood& place, std::chrono::milliseconds patience);
  ~HostTasks() override;
  HostTasks(const HostTasks&) = delete;
  HostTasks& operator=(const HostTasks&) = delete;

  int rank() const override { return place_.index; }
  int size() const override { return place_.count; }
  double max(double value) override;
  std::vector<std::string> all_gather(const std::string& text) override;

  /// Whether all of them took the latest step.
  bool is_whole() const { return is_whole_; }

 private:
  Neighbourhood place_;
  std::chrono::milliseconds patience_;
  bool relays_ = false;
  std::vector<int> sockets_;  ///< to the task that relays, or to all the others
  bool is_whole_ = false;
};

}  // namespace nodebench
