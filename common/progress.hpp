#pragma once

#include <string_view>

namespace nodebench {

/// Replaces the progress line on a terminal, where an empty text clears it. A job's log gets a
/// plain line about every ten seconds.
void show_progress(std::string_view text);

}  // namespace nodebench
