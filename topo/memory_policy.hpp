#pragma once

#include <string>

#include "topo/id_set.hpp"

namespace nodebench {

struct MemoryPolicy {
  enum class Kind { local, bind, interleave, preferred };
  Kind kind = Kind::local;
  IdSet nodes{};  ///< empty for `local`
  bool operator==(const MemoryPolicy&) const = default;
};

/// "local", "bind:0-1", ...
inline std::string to_string(const MemoryPolicy& policy) {
  const std::string nodes = format_ids(policy.nodes);
  if (policy.kind == MemoryPolicy::Kind::bind) return "bind:" + nodes;
  if (policy.kind == MemoryPolicy::Kind::interleave) return "interleave:" + nodes;
  if (policy.kind == MemoryPolicy::Kind::preferred) return "preferred:" + nodes;
  return "local";
}

}  // namespace nodebench
