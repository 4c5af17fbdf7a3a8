#include "common/tag_flag.hpp"

#include <fmt/core.h>

#include "common/error.hpp"

namespace nodebench {

Flag tag_flag(std::map<std::string, std::string>& tags) {
  return {"--tag", "KEY=VALUE", "Mark the run, for grouping later", Flag::list,
          [&tags](const std::vector<std::string>& values) {
            for (const std::string& tag : values) {
              const std::size_t equals = tag.find('=');
              if (equals == 0 || equals == std::string::npos) {
                throw UsageError(fmt::format("'{}' is not of the form KEY=VALUE", tag));
              }
              tags[tag.substr(0, equals)] = tag.substr(equals + 1);
            }
          }};
}

}  // namespace nodebench
