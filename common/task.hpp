#pragma once

#include <optional>
#include <string>

namespace nodebench {

/// This process's place among those that a launcher started, as the environment tells it.
struct Task {
  std::string launcher{};  ///< "mpirun", "srun", or empty when started alone
  int index = 0;
  int count = 1;
  int on_this_host = 1;
};

Task current_task();

std::string host_name();

std::optional<std::string> environment_text(const char* name);
/// The leading number of a variable, such as 4 of "4,2".
std::optional<int> environment_number(const char* name);

}  // namespace nodebench
