#include "analysis/fleet/differences.hpp"

#include <algorithm>
#include <cstdlib>

namespace nodebench::fleet {
namespace {

constexpr std::string_view warning_prefix = "warning.";
constexpr std::string_view load = "system.load";

std::string title_of(const std::string& key) {
  if (key.starts_with(warning_prefix)) return "warning " + key.substr(warning_prefix.size());
  if (key.starts_with("tag.")) return "tag " + key.substr(key.find('.') + 1);
  return key == load ? "load at the start" : setup_title(key);
}

/// A warning's message and the load are never quite the same on two nodes.
std::string coarse(std::string_view key, const std::string& value) {
  if (key.starts_with(warning_prefix)) return "yes";
  if (key == load) return std::strtod(value.c_str(), nullptr) > 2 ? "above 2" : "up to 2";
  return value;
}

/// Empty where a missing fact only means that the file does not tell.
std::string absence(std::string_view key) {
  if (key.starts_with(warning_prefix)) return "no";
  return key.starts_with("environment.") || key.starts_with("tag.") ? "unset" : "";
}

}  // namespace

void UsualSetup::add(const Facts& facts) {
  ++nodes_;
  for (const auto& [key, exact] : facts) {
    Tally& tally = tallies_[key];
    const std::string value = coarse(key, exact);
    ++tally.total;
    if (++tally.counts[value] > tally.counts[tally.commonest]) tally.commonest = value;
  }
}

std::vector<Difference> UsualSetup::differences(const Facts& facts) const {
  std::vector<Difference> found;
  const auto compare = [&](const std::string& key, const std::string& value) {
    static const Tally nobody;
    const Tally& tally = tallies_.contains(key) ? tallies_.at(key) : nobody;
    const auto count = [&](const std::string& of) {
      if (of == absence(key)) return nodes_ - tally.total;
      return tally.counts.contains(of) ? tally.counts.at(of) : 0;
    };
    const std::string usual = 2 * tally.total > nodes_ ? tally.commonest : absence(key);
    if (value == usual || value.empty() || usual.empty() || 2 * count(usual) <= nodes_) return;
    if (const std::string title = title_of(key); !title.empty()) {
      found.push_back({key, title, value, usual, count(value)});
    }
  };
  for (const auto& [key, value] : facts) compare(key, coarse(key, value));
  for (const auto& [key, tally] : tallies_) {
    if (2 * tally.total > nodes_ && !facts.contains(key)) compare(key, absence(key));
  }
  std::ranges::stable_sort(found, {}, &Difference::nodes);
  return found;
}

}  // namespace nodebench::fleet
