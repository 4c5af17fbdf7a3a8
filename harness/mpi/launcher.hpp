#pragma once

#include <string>
#include <string_view>

#include "common/task.hpp"

namespace nodebench {

/// Whether the launcher offers a process manager (PMI or PMIx), by which ranks find each other.
bool has_process_manager();

/// Cause and remedy when `task`'s launcher started several tasks that `library` cannot join.
std::string explain_wrong_launcher(const Task& task, std::string_view library);

}  // namespace nodebench
