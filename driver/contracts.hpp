#pragma once

#include "analysis/contract/contract.hpp"
#include "analysis/fleet/node.hpp"

namespace nodebench::driver {

/// Prints its notes. Throws UsageError, naming the file, the line and the cause.
contract::Contract read_contract(const std::string& path, std::string* text = nullptr);

/// Those of these files and folders that can be read; it warns of the others.
std::vector<fleet::Node> checked_nodes(const Names& paths);

/// `--baseline`: a result, or a folder with one for each kind of node.
class Baselines {
 public:
  /// Throws UsageError if none can serve.
  Baselines(const std::string& path, double margin);

  bool any_has_gpus() const;

  /// The one of like hardware. Throws UsageError, naming the other models, if there is none.
  const fleet::Node& like(const Facts& facts) const;
  const contract::Contract& contract_for(const Facts& facts);

 private:
  double margin_;
  std::vector<fleet::Node> nodes_;
  std::map<const fleet::Node*, contract::Contract> contracts_;
};

}  // namespace nodebench::driver
