#include "analysis/contract/contract.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace nodebench::contract {
namespace {

/// "16 of 128 cores" for a key that ends so, and else empty.
std::string share_in(const std::string& key) {
  Names words = split(key.substr(key.rfind('.') + 1), "_");
  if (words.size() != 4 || words[1] != "of") return "";
  if (words[0] == "mig" && words[3] == "sms") return fmt::format("MIG of {} SMs", words[2]);
  return words[3] == "cores" ? fmt::format("{}", fmt::join(words, " ")) : "";
}

}  // namespace

std::string Requirement::demand() const {
  return fmt::format("at {} {:.6g} {}", at_least ? "least" : "most", limit, kind.metric.unit);
}

Requirement Requirement::on_node(const Facts& facts) const {
  if (kind.reach != Reach::socket || fact(facts, "machine.packages") != "1") return *this;
  Requirement whole = *this;
  const std::string key = kind.key.substr(0, kind.key.rfind('.')) + ".node";
  whole.kind = *std::ranges::find(suite->headlines, key, &HeadlineKind::key);
  whole.name = whole.kind.of_share(share_in(name)).key;
  return whole;
}

Inventory Contract::hardware() const {
  Inventory least;
  for (const auto& [key, wanted, least_bytes] : facts) {
    const auto count = static_cast<int>(std::strtol(wanted.c_str(), nullptr, 10));
    if (key == "gpu.count") least.most_gpus = least.gpus = count;
    if (key == "machine.cores") least.cores = count;
    if (least_bytes > 0) least.memory_bytes = least_bytes / (1 - memory_tolerance);
  }
  return least;
}

std::string name_in_contract(const std::string& key) {
  std::string name;
  for (const std::string& word : split(lower_case(setup_title(key)), " "))
    name += (name.empty() ? "" : "_") + word.substr(0, word.find('\''));
  return name;
}

std::optional<Requirement> requirement_for(const std::string& key, const Manifests& suites) {
  for (const Manifest& suite : suites) {
    for (const HeadlineKind& kind : suite.headlines) {
      const HeadlineKind own = kind.of_share(share_in(key));
      if (own.key != key) continue;
      return Requirement{.name = key,
                         .title = own.title,
                         .kind = kind,
                         .suite = &suite,
                         .at_least = kind.metric.higher_is_better};
    }
  }
  return {};
}

}  // namespace nodebench::contract
