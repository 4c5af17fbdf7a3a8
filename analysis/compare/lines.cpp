#include "analysis/compare/lines.hpp"

#include <algorithm>
#include <set>

#include "analysis/compare/machines.hpp"
#include "analysis/compare/setup.hpp"
#include "results/doubts.hpp"

namespace nodebench {
namespace {

using Lines = std::vector<ComparisonLine>;

void add_contrasts(ComparisonLine& line, double threshold) {
  line.contrasts.assign(line.estimates.size(), std::nullopt);
  for (std::size_t i = 1; i < line.estimates.size(); ++i) {
    if (!line.estimates[0] || !line.estimates[i]) continue;
    line.contrasts[i] =
        contrast(*line.estimates[0], *line.estimates[i], line.metric.higher_is_better, threshold);
    const auto first = line.estimates[0]->huge_pages;
    Estimate& other = *line.estimates[i];
    if (!first || !other.huge_pages || first == other.huge_pages) continue;
    line.contrasts[i]->remark =
        *first ? "small pages against huge ones" : "huge pages against small ones";
  }
}

Estimate estimate_of(const Published& figure, const HeadlineKind& kind) {
  const double value = in_counter_units(figure) / kind.metric.divisor;
  return {.value = value,
          .conditions = {.distance = kind.reach == Reach::ranks ? std::optional(figure.distance)
                                                                : std::nullopt},
          .samples = samples_of({value}),
          .origin = figure.origin,
          // The reference machines give MPI figures as headlines only from within one host.
          .scope = kind.reach == Reach::ranks ? "node" : figure.scope,
          .tool = figure.tool,
          .publication = figure.source,
          .note = figure.note};
}

std::optional<Estimate> estimate_of(const Operand& operand, const CaseIndex& index,
                                    const HeadlineKind& kind) {
  const auto published = std::ranges::find(operand.published, kind.key, &Published::key);
  if (published != operand.published.end()) return estimate_of(*published, kind);
  const auto& [valid, invalid] = operand.headlines;
  if (const auto own = std::ranges::find(valid, kind.key, &Headline::key); own != valid.end()) {
    Estimate estimate = index.estimate(own->source, kind.metric);
    estimate.conditions.share.clear();  // the key tells it
    return estimate;
  }
  const auto own = std::ranges::find(invalid, kind.key, &Headline::key);
  if (own == invalid.end()) return {};
  return Estimate{.absence = "invalid",
                  .problem = format_invalid(*own->source.invalid),
                  .name = own->source.name};
}

/// Says so if the operand has this headline, but for another share of its node.
std::optional<Estimate> other_share(const Operand& operand, const HeadlineKind& kind) {
  for (const Headline& own : operand.headlines.valid) {
    if (own.kind.whole_key != kind.whole_key || kind.key.ends_with(limit_suffix)) continue;
    const std::string share = own.kind.share.empty() ? "the whole" : own.kind.share;
    return Estimate{
        .absence = "other part", .problem = "was measured on " + share, .name = own.source.name};
  }
  return {};
}

/// The best of a sweep compares wherever all swept each one's best grid. A figure out of cache is
/// taken at one's grid that is so for all, if there is any.
void align_grids(const HeadlineKind& kind, const std::vector<CaseIndex>& indices,
                 ComparisonLine& line) {
  std::map<std::size_t, Estimate*> swept;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (line.estimates[i] && !line.estimates[i]->conditions.grid.empty())
      swept[i] = &*line.estimates[i];
  }
  const auto is_as_first = [&](const auto& one) {
    return one.second->conditions.grid == swept.begin()->second->conditions.grid;
  };
  if (std::ranges::all_of(swept, is_as_first)) return;
  const auto all_ran = [&](const auto& one) {
    return std::ranges::all_of(swept, [&](const auto& other) {
      const Figure* figure = indices[other.first].find(one.second->name);
      return figure && !figure->error && !figure->invalid &&
             (!kind.narrow || is_out_of_cache(*figure));
    });
  };
  if (!kind.narrow && std::ranges::all_of(swept, all_ran)) {
    for (const auto& [i, estimate] : swept) estimate->conditions.grid.clear();
  }
  const auto common = std::ranges::find_if(swept, all_ran);
  if (!kind.narrow || common == swept.end()) return;
  const CaseName name = common->second->name;
  for (const auto& [i, estimate] : swept) {
    *estimate = indices[i].estimate(*indices[i].find(name), kind.metric);
    estimate->conditions.share.clear();
  }
}

void add_headline(const HeadlineKind& kind, const std::vector<Operand>& operands,
                  const std::vector<CaseIndex>& indices, Lines& lines) {
  ComparisonLine line{kind.key, kind.title, kind.metric, kind.reach};
  std::optional<CaseName> source;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const auto& estimate = line.estimates.emplace_back(estimate_of(operands[i], indices[i], kind));
    if (estimate && (!source || estimate->origin == Origin::measured)) source = estimate->name;
  }
  if (!source) return;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (!line.estimates[i]) line.estimates[i] = indices[i].problem(*source);
    if (!line.estimates[i]) line.estimates[i] = other_share(operands[i], kind);
  }
  align_grids(kind, indices, line);
  lines.push_back(std::move(line));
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
    const auto compares = [&](const ComparisonLine& part) { return !!part.contrasts[i]; };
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
  for (const Operand& operand : operands) {
    for (const auto* list : {&operand.headlines.valid, &operand.headlines.invalid}) {
      for (const Headline& headline : *list) shares.insert(headline.kind.share);
    }
  }
  for (HeadlineKind kind : with_shares(headline_kinds(*operands.front().suites), shares)) {
    add_headline(kind, operands, indices, lines);
    kind.key += limit_suffix;
    kind.title += ", limit";
    add_headline(kind, operands, indices, lines);
  }
  fill_sockets(operands, lines);
  for (ComparisonLine& line : lines) add_contrasts(line, threshold);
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
