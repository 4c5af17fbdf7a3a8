#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/compare/comparison.hpp"

namespace nodebench {

/// The most telling one that all the figures have, failed ones aside.
Metric common_metric(const std::vector<const Figure*>& figures);

/// Whether it was imported from the log of another tool, and so has one of our names.
bool is_from_log(const Figure& figure);

/// "192 x 192 x 64" for a case of the stencil, and otherwise empty.
std::string grid_of(const CaseName& name);

/// Cases under names that lack the keys which a log may not tell, or which only a log has.
class AlikeCases {
 public:
  explicit AlikeCases(const Manifests& suites) : suites_(&suites) {}

  void add(const Figure& figure);
  /// The first that differs from `name` only in such keys, and contradicts it in none; may be null.
  const Figure* find(const CaseName& name) const;

 private:
  Names untold_keys(const CaseName& name) const;

  const Manifests* suites_;
  std::map<CaseName, std::vector<const Figure*>> cases_;
};

/// The cases of an operand by name. The operand must outlive it.
class CaseIndex {
 public:
  explicit CaseIndex(const Operand& operand);

  /// The case of that name, or else the one from a log that stands beside it; may be null.
  const Figure* find(const CaseName& name) const;

  /// `figure` is one of the operand's.
  Estimate estimate(const Figure& figure, const Metric& metric) const;

  /// An estimate without a value, if the case failed or was skipped.
  std::optional<Estimate> problem(const CaseName& name) const;

 private:
  struct Entry {
    const Figure* figure = nullptr;
    std::vector<const Row*> rows;
  };

  const Operand* operand_;
  std::map<CaseName, Entry> cases_;
  AlikeCases from_logs_;
};

}  // namespace nodebench
