#pragma once

#include <filesystem>

#include "analysis/compare/cases.hpp"
#include "analysis/contract/contract.hpp"

namespace nodebench::contract {

/// From the best to the worst.
enum class Grade { passed, inconclusive, missing, failed };

std::string to_string(Grade grade);

/// How one node did at one demand. All of its text is untrusted.
struct Finding {
  std::string name;  ///< the key of a headline or of [node], or a case
  std::string title;
  std::string demand;
  const Requirement* requirement = nullptr;  ///< null unless it is about a figure
  Grade grade = Grade::passed;
  std::string found{};    ///< the figure with its unit, the fact, or why there is none
  std::string absence{};  ///< as in Estimate, or "unmeasured" if the result has no trace of it

  bool is_fault =
      false;  ///< no contract names it, so a node has the finding only if it has the fault

  // Of the worst part.
  std::optional<double> value{};
  std::optional<Interval> interval{};
  std::string part{};
  CaseName source{};
};

/// Of two findings for one demand.
bool is_worse(const Finding& a, const Finding& b);

struct NodeVerdict {
  std::string host;
  std::string file;  ///< empty if it was measured just now
  std::vector<Finding> findings{};
  std::string unchecked{};  ///< GPUs that no finding covers

  Grade grade() const;
};

/// `by_median` leaves nothing inconclusive. Throws UsageError if a case lacks the limit's unit.
Finding judge(const Requirement& requirement, const Contract& contract, const Operand& result,
              const CaseIndex& index, bool by_median = false);

Finding fault(const char* name, const char* demand, Grade grade, std::string found);

/// Those of [node], or what the node lacks of a baseline.
std::vector<Finding> judge_node(const Contract& contract, const Facts& facts);

std::string unchecked_gpus(const Contract& contract, const Facts& facts);

/// The contract for a node with these facts. It must outlive the verdicts.
using ContractFor = std::function<const Contract&(const Facts&)>;

/// One for each host, by its newest file that has the figure. Throws UsageError if no file can be
/// read.
std::vector<NodeVerdict> judge_files(const ContractFor& contract_for,
                                     const std::vector<std::filesystem::path>& files,
                                     const Loader& loader);

/// 0 if all passed, 1 if anything failed or is missing, and else 3.
int exit_status(const std::vector<NodeVerdict>& nodes);

/// How all the nodes did at one demand.
struct Tally {
  const Finding* worst = nullptr;
  std::string worst_host{};
  std::map<Grade, Names> hosts{};
};

/// In the contract's order. They point into `nodes`.
std::vector<Tally> tallies_of(const std::vector<NodeVerdict>& nodes);

}  // namespace nodebench::contract
