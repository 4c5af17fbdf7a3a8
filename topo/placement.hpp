#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/error.hpp"
#include "topo/launch.hpp"
#include "topo/topology.hpp"

namespace nodebench {

enum class Pin { spread, compact, none };
/// `huge` pages are the transparent ones. `gigantic` ones have 1 GiB, and a site reserves them.
enum class Pages { automatic, huge, small, gigantic };

struct PlacementOptions {
  std::optional<int> threads{};
  std::optional<IdSet> cpus{};
  Pin pin = Pin::spread;
  bool smt = false;
  std::optional<MemoryPolicy> memory{};  ///< `interleave` without nodes: over all host memory
  Pages pages = Pages::automatic;
};

/// Where a team of threads runs and where its memory goes.
struct Placement {
  int threads = 1;
  bool pinned = false;
  IdList cpus{};          ///< pinned: thread t runs on cpus[t]; otherwise all those allowed
  IdList thread_nodes{};  ///< pinned: the node that thread t fills by first touch, or -1
  MemoryPolicy memory{};
  bool bind_memory = false;  ///< asked for by --mem; otherwise `memory` is inherited
  IdSet memory_nodes{};      ///< where the pages are expected; empty if the nodes are unknown
  Pages pages = Pages::automatic;
  std::uint64_t huge_page_bytes = 0;
  std::vector<Warning> warnings{};
  Binder binder{};
  bool is_hybrid = false;  ///< it has big and little cores
};

/// A pure function of its arguments. Throws UsageError for a request outside `launch`.
Placement place(const Topology& topology, const Launch& launch, const PlacementOptions& options);

/// For the cases of one curve, where a change of page size would look like a cache effect: huge
/// pages while they have 2 MiB, and none where each small array would take 512 MiB.
Placement with_one_page_size(Placement placement);

/// Where `sharers` processes were left with the same `mask`, the part of it that is number
/// `index`'s: whole cores if there are enough, in runs of neighbours. Too few CPUs are dealt out in
/// turn.
IdSet share_of_mask(const Topology& topology, const IdSet& mask, int index, int sharers);

}  // namespace nodebench
