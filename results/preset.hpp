#pragma once

#include <array>
#include <string>

#include "common/flags.hpp"

namespace nodebench {

/// How much to measure. Each suite's planner knows what that means for its cases.
enum class Preset { quick, standard, full };

template <class Value>
Value by_preset(Preset preset, Value quick, Value standard, Value full) {
  return std::array{quick, standard, full}[static_cast<std::size_t>(preset)];
}

inline std::string to_string(Preset preset) {
  return by_preset(preset, "quick", "standard", "full");
}

inline Preset parse_preset(std::string_view text) {
  return static_cast<Preset>(find_choice(text, {"quick", "standard", "full"}));
}

}  // namespace nodebench
