#pragma once

#include <string>

#include "analysis/fleet/fleet.hpp"
#include "views/page.hpp"

namespace nodebench::fleet {

/// For people: each group's distributions and the nodes that stand out, then the files left out.
std::string format_text(const Fleet& fleet, Page::Style style);

std::string format_json(const Fleet& fleet);

/// A row for each file, and a column for each headline.
std::string format_csv(const Fleet& fleet);

}  // namespace nodebench::fleet
