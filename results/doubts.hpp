#pragma once

#include "common/error.hpp"
#include "results/figure.hpp"

namespace nodebench {

/// Why a figure with this code is invalid: not what its name says. Null if the code is only a note.
const char* why_invalid(std::string_view code);

/// The first of the row's codes that makes it invalid.
std::optional<std::string> disowning_code(const Row& row);

/// "invalid (CODE): WHY".
std::string format_invalid(const std::string& code);

/// A line for each code that made any of the figures invalid.
std::string format_invalid(const Figures& figures);

/// A thread that waits so much of the time for its CPU is disturbed for good.
inline constexpr double disturbing_wait_share = 0.25;

/// Puts each disowning warning that no row carries yet on the rows that it concerns. These are the
/// warnings of a whole run or log, and all those of a file whose rows have no codes.
void spread_doubts(const std::vector<Warning>& warnings, std::vector<Row>& rows);

}  // namespace nodebench
