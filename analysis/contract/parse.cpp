// The TOML file of a contract.

#include <toml++/toml.h>

#include <algorithm>

#include "analysis/contract/contract.hpp"
#include "analysis/contract/quantity.hpp"
#include "common/flags.hpp"
#include "common/pattern.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace nodebench::contract {
namespace {

constexpr std::size_t max_bytes = 256 * kib;
constexpr std::size_t max_line_bytes = 4 * kib;

/// A UsageError that names its line already.
struct LineError : UsageError {
  LineError(const toml::source_region& where, std::string_view cause)
      : UsageError(fmt::format("line {}: {}", where.begin.line, cause)) {}
};

/// Calls `read` for each entry, and gives what it throws the entry's line.
void for_each_entry(const toml::table& table,
                    const std::function<void(const std::string&, const toml::node&)>& read) {
  for (const auto& [key, value] : table) {
    try {
      read(lower_case(key.str()), value);
    } catch (const LineError&) {
      throw;
    } catch (const UsageError& error) {
      throw LineError(key.source(), error.what());
    }
  }
}

[[noreturn]] void refuse_unknown(std::string_view what, std::string_view name, const Names& valid) {
  throw UsageError(
      fmt::format("'{:.100}' is no {}; valid: {}", name, what, fmt::join(valid, ", ")));
}

/// As Facts spell it.
std::string text_of(const toml::node& value) {
  if (value.is_boolean()) return **value.as_boolean() ? "yes" : "no";
  if (value.is_integer()) return std::to_string(**value.as_integer());
  if (value.is_floating_point()) return fmt::format("{}", **value.as_floating_point());
  if (value.is_string()) return std::string(trim(**value.as_string()));
  throw UsageError("the value must be a number, or text in straight double quotes");
}

std::string fact_named(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  const Names keys = setup_keys();
  Names valid;
  for (const std::string& key : keys) {
    if (name == key || name == valid.emplace_back(name_in_contract(key))) return key;
  }
  const auto ends_so = [&](const std::string& key) { return key.ends_with('.' + name); };
  if (std::ranges::count_if(keys, ends_so) == 1) return *std::ranges::find_if(keys, ends_so);
  refuse_unknown("key of [node]", name, valid);
}

void read_facts(const toml::table& table, const std::string& prefix, Contract& contract) {
  for_each_entry(table, [&](const std::string& name, const toml::node& value) {
    if (value.is_table() && prefix.size() < 30) {
      read_facts(*value.as_table(), prefix + name + '.', contract);
      return;
    }
    NodeFact one{fact_named(prefix + name), text_of(value)};
    if (one.key == "machine.memory") one.least_bytes = parse_memory(one.wanted);

    if (one.is_count()) one.wanted = std::to_string(integer_in(0, 1 << 20)(one.wanted));
    if (std::ranges::count(contract.facts, one.key, &NodeFact::key) > 0)
      throw UsageError(fmt::format("[node] states '{}' twice", name_in_contract(one.key)));
    contract.facts.push_back(one);
  });
}

Requirement of_figure(const std::string& key, const Manifests& suites) {
  if (const auto found = requirement_for(lower_case(key), suites)) return *found;
  Names valid;
  for (const HeadlineKind& kind : headline_kinds(suites)) valid.push_back(kind.key);
  refuse_unknown(
      key.find('/') == std::string::npos ? "figure" : "figure, and a case takes `case =`", key,
      valid);
}

Requirement of_case(const std::string& text, const Manifests& suites) {
  const CaseName name = CaseName::parse(text);
  Requirement found{.name = text,
                    .title = text,
                    .kind = {.key = text, .reach = Reach::core, .cases = {name.path()}},
                    .suite = manifest_of(name, suites),
                    .is_case = true,
                    .cases = {name}};
  if (found.suite == nullptr || name.what().empty())
    throw UsageError(
        fmt::format("'{:.100}' is no case; `nodebench show --all FILE` lists them, and a headline "
                    "takes `figure =`",
                    text));
  // Two suites may share a prefix, and a headline of the same cases tells their metric.
  for (const Manifest& suite : suites) {
    for (const HeadlineKind& kind : suite.headlines) {
      if (Selector{kind.cases.path}(name)) found.suite = &suite;
    }
  }
  return found;
}

Requirement limited(Requirement one, const std::string& key, const toml::node& value,
                    Contract& contract) {
  const auto [limit, metric] = parse_quantity(text_of(value));
  const auto same_cases =
      std::ranges::find(one.suite->headlines, one.kind.cases.path,
                        [](const HeadlineKind& kind) { return kind.cases.path; });
  // A case may have several rates, but one with a rate has no latency.
  const bool misfits = one.is_case
                           ? same_cases != one.suite->headlines.end() &&
                                 same_cases->metric.higher_is_better != metric.higher_is_better
                           : std::string_view(metric.counter) != one.kind.metric.counter;
  if (misfits) {
    throw UsageError(fmt::format("'{:.100}' has a unit of the wrong kind: {:.200} is in {}",
                                 text_of(value), one.name,
                                 (one.is_case ? same_cases->metric : one.kind.metric).unit));
  }
  one.kind.metric = metric;
  one.limit = limit;
  one.at_least = key == "at_least";
  one.line = static_cast<int>(value.source().begin.line);
  if (one.at_least != metric.higher_is_better)
    contract.notes.push_back(
        fmt::format("line {}: {} lets a slow node pass, since {} is better for {:.200}", one.line,
                    key, metric.direction(), one.name));
  return one;
}

Names parts_in(const toml::node& value, const Requirement& one) {
  if (one.kind.parts.empty()) throw UsageError(fmt::format("{:.200} has no parts", one.name));
  Names parts;
  if (!value.is_array()) parts = {text_of(value)};
  for (const toml::node& part : value.is_array() ? *value.as_array() : toml::array())
    parts.push_back(text_of(part));
  const auto is_part =
      matcher_of("parts", fmt::format("^{}:[0-9]+$", fmt::join(one.kind.parts, ":[0-9]+/")));
  for (const std::string& part : parts) {
    if (!is_part(part))
      throw UsageError(fmt::format("'{:.100}' is no part; write it as \"{}:0\"", part,
                                   fmt::join(one.kind.parts, ":1/")));
  }
  return parts;
}

void read_requirement(const toml::node& node, const Manifests& suites, Contract& contract) {
  if (!node.is_table()) throw UsageError("each requirement starts with a line [[require]]");
  const Names valid{"figure", "case", "at_least", "at_most", "parts"};
  std::vector<Requirement> named;
  for_each_entry(*node.as_table(), [&](const std::string& key, const toml::node& value) {
    if (std::ranges::count(valid, key) == 0) refuse_unknown("key of [[require]]", key, valid);
    if (key == "figure") named.push_back(of_figure(text_of(value), suites));
    if (key == "case") named.push_back(of_case(text_of(value), suites));
  });
  if (named.size() != 1)
    throw LineError(node.source(), "a requirement takes either `figure` or `case`");
  for_each_entry(*node.as_table(), [&](const std::string& key, const toml::node& value) {
    if (key == "parts") named[0].parts = parts_in(value, named[0]);
  });
  const std::size_t before = contract.requirements.size();
  for_each_entry(*node.as_table(), [&](const std::string& key, const toml::node& value) {
    if (key.starts_with("at_"))
      contract.requirements.push_back(limited(named[0], key, value, contract));
  });
  if (contract.requirements.size() == before)
    throw LineError(node.source(), "a requirement takes `at_least` or `at_most`");
}

toml::table parse_toml(std::string_view text) {
  if (text.size() > max_bytes)
    throw UsageError(fmt::format("it is above the limit of {}", format_bytes(max_bytes)));
  if (std::ranges::any_of(split(text, "\n"),
                          [](const std::string& line) { return line.size() > max_line_bytes; }))
    throw UsageError(
        fmt::format("it has a line above the limit of {}", format_bytes(max_line_bytes)));
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw LineError(error.source(),
                    fmt::format("{}. A contract is TOML in UTF-8, with [[require]] before each "
                                "requirement and straight quotes, as in at_least = \"1.7 TB/s\"",
                                error.description()));
  }
}

}  // namespace

Contract parse_contract(std::string_view text, const Manifests& suites) {
  Contract contract;
  for_each_entry(parse_toml(text), [&](const std::string& key, const toml::node& value) {
    if (key == "node" && value.is_table()) {
      read_facts(*value.as_table(), "", contract);
    } else if (key == "require" && value.is_array()) {
      for (const toml::node& one : *value.as_array()) read_requirement(one, suites, contract);
    } else if (key == "require") {
      read_requirement(value, suites, contract);
    } else {
      refuse_unknown("section of a contract", key, {"[node]", "[[require]]"});
    }
  });
  if (contract.facts.empty() && contract.requirements.empty())
    throw UsageError("it requires nothing; `nodebench contract RESULT` drafts one");
  return contract;
}

}  // namespace nodebench::contract
