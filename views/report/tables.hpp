#pragma once

#include <vector>

#include "views/report/html.hpp"
#include "views/report/input.hpp"

namespace nodebench::report {

// Each is empty if it has nothing to show.

// comparison_tables.cpp: the machines side by side.
Html headline_table(const Input& input);
Html case_table(const Input& input);
Html setup_table(const Input& input);

// machine_tables.cpp: one machine after the other.
Html machine_table(const Input& input);
Html warning_tables(const Input& input);
/// What the suites' insights for that section say.
Html findings(const Input& input, std::string_view section);

}  // namespace nodebench::report
