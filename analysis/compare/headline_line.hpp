#pragma once

#include "analysis/compare/cases.hpp"

namespace nodebench {

/// The lines of one headline, without contrasts: none if no operand has it, and one more for each
/// further kind of part that the first operand has. `indices` are those of the operands.
std::vector<ComparisonLine> lines_of(const HeadlineKind& kind, const std::vector<Operand>& operands,
                                     const std::vector<CaseIndex>& indices);

}  // namespace nodebench
