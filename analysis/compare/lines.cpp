#include "analysis/compare/lines.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>
#include "analysis/compare/headline_line.hpp"
#include "analysis/compare/setup.hpp"

namespace nodebench {
namespace {

using Lines = std::vector<ComparisonLine>;

std::string remark_on(const Estimate& first, const Estimate& other) {
  if (first.huge_pages && other.huge_pages && first.huge_pages != other.huge_pages)
    return *first.huge_pages ? "small pages against huge ones" : "huge pages against small ones";
  const auto ranks = [](const Estimate& one) { return one.name.value("ranks").value_or("1"); };
  if (!first.conditions.grid.empty() && other.value && first.value && ranks(first) != ranks(other))
    return fmt::format("ranks: {} against {}", ranks(other), ranks(first));
  return other.value ? other.part : "";
}

void add_contrasts(ComparisonLine& line, double threshold) {
  line.contrasts.assign(line.estimates.size(), std::nullopt);
  for (std::size_t i = 1; i < line.estimates.size(); ++i) {
    if (!line.estimates[0] || !line.estimates[i]) continue;
    line.contrasts[i] =
        contrast(*line.estimates[0], *line.estimates[i], line.metric.higher_is_better, threshold);

    line.contrasts[i]->remark = remark_on(*line.estimates[0], *line.estimates[i]);
  }
}

/// A node of one socket measures no socket apart, and others' figures for a socket are its like.
void fill_sockets(const std::vector<Operand>& operands, Lines& lines) {
  constexpr std::string_view socket = ".socket";
  for (ComparisonLine& line : lines) {
    if (!line.key.ends_with(socket)) continue;
    const std::string node_key = line.key.substr(0, line.key.size() - socket.size()) + ".node";
    const auto node = std::ranges::find(lines, node_key, &ComparisonLine::key);
    for (std::size_t i = 0; node != lines.end() && i < operands.size(); ++i) {
      if (line.estimates[i] || facts_of(operands[i])["machine.packages"] != "1") continue;
      line.estimates[i] = node->estimates[i];
    }
  }
}

/// Whether the run set out to measure the headline that this case gives elsewhere.
bool asked_for(const CaseName& source, const Operand& operand) {
  const Json& ours = operand.context->at("nodebench");
  const Manifest* suite = manifest_of(source, *operand.suites);
  if (!suite) return false;
  const bool on_gpu = runs_on_gpu(source);
  const auto is_its = [&](const CaseName& name) {
    return name.suite() == suite->suite && (runs_on_gpu(name) == on_gpu || name.what() == "all");
  };
  const auto skips_it = [&](const auto& skip) {
    return is_its(skip.first) || skip.first.text() == suite->name;
  };
  if (!ours.contains("preset"))
    return std::ranges::any_of(operand.skipped, [&](const auto& skip) {
      return is_its(skip.first) && skip.first.what() == "all";
    });
  return facts_of(operand).contains("all_suites") ||
         std::ranges::any_of(operand.figures, is_its, &Figure::name) ||
         std::ranges::any_of(operand.skipped, skips_it);
}

void mark_missing(const std::vector<Operand>& operands, ComparisonLine& line) {
  const auto& first = line.estimates[0];
  if (!first || !first->value || first->origin != Origin::measured || !first->tool.empty()) return;
  for (std::size_t i = 1; i < operands.size(); ++i) {
    if (!line.estimates[i] && asked_for(first->name, operands[i]))
      line.estimates[i] =
          Estimate{.absence = "missing", .problem = "is missing", .name = first->name};
  }
}

/// A GPU's headline, and those of the CPUs of which the best stands beside it.
struct Either {
  const char* key;
  const char* title;
  std::vector<std::string_view> of;
};

const std::vector<Either> eithers{
    {"triad", "memory triad", {"gpu.triad", "memory.triad.node"}},
    {"flops.f64", "peak FP64", {"gpu.flops.f64", "flops.f64.node"}},
    {"stencil",
     "stencil out of cache",
     {"gpu.stencil", "stencil.ifirst.memory", "stencil.kfirst.memory"}},
};

/// The operand's GPU if it has one, and else its CPUs.
std::optional<Estimate> either_estimate(const Lines& parts, std::size_t operand) {
  std::optional<Estimate> best;
  for (const ComparisonLine& part : parts) {
    const auto& estimate = part.estimates[operand];
    if (!estimate || !estimate->value) continue;
    const bool gpu = part.reach == Reach::gpu;
    if (best && !gpu && best->value >= estimate->value) continue;
    best = estimate;
    best->scope = gpu ? "device" : "node";
    if (gpu) break;
  }
  return best;
}

/// Nothing unless it sets a GPU beside CPUs.
std::optional<ComparisonLine> either_line(const Either& either, const Lines& lines,
                                          double threshold) {
  Lines parts;
  for (const ComparisonLine& line : lines) {
    if (std::ranges::count(either.of, line.key) > 0) parts.push_back(line);
  }
  if (parts.empty()) return {};
  ComparisonLine line{std::string(either_prefix) + either.key,
                      std::string(either.title) + ", GPU or node", parts[0].metric};
  std::set<std::string> scopes;
  for (std::size_t i = 0; i < parts[0].estimates.size(); ++i) {
    const auto& estimate = line.estimates.emplace_back(either_estimate(parts, i));
    if (estimate) scopes.insert(estimate->scope);
  }
  if (scopes.size() < 2) return {};
  add_contrasts(line, threshold);
  for (std::size_t i = 1; i < line.contrasts.size(); ++i) {
    // Two that can be compared like with like are, on the lines above.
    const auto compares = [&](const ComparisonLine& part) {
      return part.contrasts[i] && part.contrasts[i]->verdict != Verdict::missing;
    };
    if (std::ranges::any_of(parts, compares)) line.contrasts[i].reset();
  }
  return line;
}

/// In the order of first appearance. A log's case gets no line where it stands beside one of ours.
std::vector<CaseName> case_names(const std::vector<Operand>& operands) {
  AlikeCases ours(*operands.front().suites);
  for (const Operand& operand : operands) {
    for (const Figure& figure : operand.figures) {
      if (!is_from_log(figure)) ours.add(figure);
    }
  }
  std::vector<CaseName> names;
  std::set<CaseName> seen;
  const auto add = [&](const CaseName& name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const Operand& operand : operands) {
    for (const Figure& figure : operand.figures) {
      if (!is_from_log(figure) || !ours.find(figure.name)) add(figure.name);
    }
    for (const auto& [name, reason] : operand.skipped) add(name);
  }
  return names;
}

}  // namespace

Lines headline_lines(const std::vector<Operand>& operands, const std::vector<CaseIndex>& indices,
                     double threshold) {
  Lines lines;
  std::set<std::string> shares;
  std::set<std::string> usual;
  for (const Operand& operand : operands) {
    for (const auto* list : {&operand.headlines.valid, &operand.headlines.invalid}) {
      for (const Headline& headline : *list) shares.insert(headline.kind.share);
    }
  }
  for (HeadlineKind kind : with_shares(headline_kinds(*operands.front().suites), shares)) {
    for (ComparisonLine& line : lines_of(kind, operands, indices)) {
      if (line.key == kind.key && !kind.is_occasional) usual.insert(kind.key);
      lines.push_back(std::move(line));
    }
    kind.key += limit_suffix;
    kind.title += ", limit";
    std::ranges::move(lines_of(kind, operands, indices), std::back_inserter(lines));
  }
  fill_sockets(operands, lines);
  for (ComparisonLine& line : lines) {
    if (usual.contains(line.key)) mark_missing(operands, line);
    add_contrasts(line, threshold);
  }
  for (const Either& either : eithers) {
    if (auto line = either_line(either, lines, threshold)) lines.push_back(std::move(*line));
  }
  return lines;
}

Lines case_lines(const std::vector<Operand>& operands, const std::vector<CaseIndex>& indices,
                 double threshold) {
  Lines lines;
  for (const CaseName& name : case_names(operands)) {
    std::vector<const Figure*> figures;
    figures.reserve(indices.size());
    for (const CaseIndex& index : indices) figures.push_back(index.find(name));
    const Metric metric = common_metric(figures);
    ComparisonLine line{name.text(), name.text(), metric, Reach::node, false};
    for (std::size_t i = 0; i < indices.size(); ++i) {
      line.estimates.push_back(figures[i] ? indices[i].estimate(*figures[i], metric)
                                          : indices[i].problem(name));
    }
    add_contrasts(line, threshold);
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace nodebench
