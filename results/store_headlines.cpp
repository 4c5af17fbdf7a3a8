// The headlines as a result file has them.

#include <nlohmann/json.hpp>

#include "results/headlines.hpp"

namespace nodebench {
namespace {

Json describe_headline(const Headline& headline) {
  const HeadlineKind& kind = headline.kind;
  Json json{{"key", kind.key},
            {"value", headline.value()},
            {"unit", kind.metric.unit},
            {"better", kind.metric.direction()},
            {"spread", headline.source.spread},
            {"samples", headline.source.samples},
            {"case", headline.source.name.text()}};
  if (!kind.share.empty()) json["part"] = kind.share;
  if (kind.parts.empty()) return json;
  json["worst"] = headline.worst.name;
  for (const Part& part : headline.parts) {
    json["parts"].push_back({{"part", part.name},
                             {"title", part.title},
                             {"kind", part.kind},
                             {"value", part.value},
                             {"case", part.source.text()}});
  }
  for (const auto& [part, absence, problem] : headline.lost)
    json["lost_parts"].push_back(
        {{"part", part.name}, {"title", part.title}, {"problem", problem}});
  return json;
}

}  // namespace

void store_headlines(const Headlines& headlines, Json& ours) {
  ours["headline_rules"] = headline_rules;
  ours["headlines"] = Json::array();
  for (const Headline& headline : headlines.valid)
    ours["headlines"].push_back(describe_headline(headline));
  Json& invalid = ours["invalid_headlines"] = Json::array();
  for (const Headline& headline : headlines.invalid) {
    invalid.push_back({{"key", headline.key()},
                       {"code", *headline.source.invalid},
                       {"case", headline.source.name.text()}});
  }
}

}  // namespace nodebench
