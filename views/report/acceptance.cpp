#include "common/text.hpp"
#include "views/contract.hpp"
#include "views/report/frame.hpp"
#include "views/report/report.hpp"

namespace nodebench::report {

std::string format_acceptance(const std::vector<contract::NodeVerdict>& nodes,
                              const std::string& contract_text, const std::string& title) {
  constexpr std::size_t most_faults = 5000;
  const Names unmeasured = contract::unmeasured(nodes);
  Table files{"lll", {{"node", "verdict", "file"}}};
  for (const contract::NodeVerdict& node : nodes)
    files.rows.push_back({{node.host, "whole"},
                          to_string(node.grade()),
                          std::filesystem::path(node.file).filename().string()});
  Html lines;
  for (const std::string& line : split(contract_text, "\r\n")) lines += text(line) + Html{"\n"};
  Frame frame;
  frame.add_section("requirements", "Requirements", {}, table(contract::table_of_demands(nodes)));
  frame.add_section("faults", "Where they are not met", {},
                    table(contract::table_of_faults(nodes, most_faults)));
  frame.add_section(
      "unmeasured", "Not measured", {},
      paragraphs(unmeasured.empty() ? Names{"Every requirement was measured on every node."}
                                    : unmeasured));
  frame.add_section("nodes", "Nodes", {}, details("Show each node", table(files)));
  frame.add_section("contract", "The contract", {}, element("pre", lines));
  return frame.page(
      title.empty() ? "Acceptance" : title,
      paragraphs(
          {contract::overview(nodes),
           "A figure is the median of a node's rounds, on its worst GPU, link or socket. It is "
           "inconclusive where its 95% confidence interval lies on both sides of the limit."}),
      "");
}

}  // namespace nodebench::report
