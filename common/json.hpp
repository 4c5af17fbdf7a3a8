#pragma once

#include <nlohmann/json_fwd.hpp>

namespace nodebench {

/// Only declared here, since <nlohmann/json.hpp> is slow to compile. Keys keep their order.
using Json = nlohmann::ordered_json;

}  // namespace nodebench
