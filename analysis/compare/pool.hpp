#pragma once

#include "analysis/compare/operand.hpp"

namespace nodebench {

/// Its files as one operand, with the set-up of the most usual one. Throws UsageError.
Operand load_folder(const std::string& folder, const Loader& loader);

/// One operand for each value of the tag, in which each file's rounds are further rounds. Reference
/// machines stay as they are. Throws UsageError if a file lacks the tag.
std::vector<Operand> group_by_tag(std::vector<Operand> operands, const std::string& tag);

}  // namespace nodebench
