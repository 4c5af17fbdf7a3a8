// CTest seeds these through RC_PARAMS; a failure prints what reproduces it.

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>

#include "topo/placement.hpp"

namespace nodebench {
namespace {

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

struct Machine {
  Topology topology;
  Launch launch;
};

Machine random_machine() {
  Machine machine{
      synthetic_topology(fmt::format("pack:{} numa:{} l3:{} core:{} pu:{}", between(1, 3),
                                     between(1, 3), between(1, 3), between(1, 4), between(1, 3)))};
  machine.launch = unrestricted_launch(machine.topology);
  IdSet& mask = machine.launch.cpus;
  const int kept = *rc::gen::elementOf(mask.list());
  const int density = between(1, 4);
  mask = mask.where([&](int id) { return id == kept || between(1, 4) <= density; });
  return machine;
}

int random_threads(const Machine& machine) { return between(1, machine.launch.cpus.size()); }

RC_GTEST_PROP(Placement, UsesDistinctCpusOfTheMaskAndCoresBeforeSiblings, ()) {
  const Machine machine = random_machine();
  const auto& [topology, launch] = machine;
  const int threads = random_threads(machine);
  const Pin pin = *rc::gen::arbitrary<bool>() ? Pin::spread : Pin::compact;
  const Placement placement = place(topology, launch, {.threads = threads, .pin = pin});

  const IdSet cpus = placement.cpus;
  RC_ASSERT(cpus.size() == threads);
  RC_ASSERT(std::ranges::includes(launch.cpus, cpus));
  RC_ASSERT(topology.count_cores(cpus) == std::min(threads, topology.count_cores(launch.cpus)));
  RC_ASSERT(placement.memory_nodes.list() == IdSet(placement.thread_nodes).list());
}

RC_GTEST_PROP(Placement, SpreadLeavesNoIdleCoreInAnEmptierDomain, ()) {
  const auto [topology, launch] = random_machine();
  const int threads = between(1, topology.count_cores(launch.cpus));
  const Placement placement = place(topology, launch, {.threads = threads});
  std::map<int, int> on_core;
  std::map<int, int> on_l3;
  std::map<int, int> on_node;
  for (const int id : placement.cpus) {
    ++on_core[topology.cpu(id).core];
    ++on_l3[topology.cpu(id).l3];
    ++on_node[topology.cpu(id).node];
  }
  for (const int id : launch.cpus) {
    const Cpu& idle = topology.cpu(id);
    if (on_core[idle.core] > 0) continue;
    for (const int used : placement.cpus) {
      const Cpu& busy = topology.cpu(used);
      RC_ASSERT(on_node[busy.node] <= on_node[idle.node] + 1);
      if (busy.node == idle.node) RC_ASSERT(on_l3[busy.l3] <= on_l3[idle.l3] + 1);
    }
  }
}

RC_GTEST_PROP(Placement, SharesOfAMaskPartitionIt, ()) {
  const Machine machine = random_machine();
  const int sharers = random_threads(machine);
  IdList all;
  for (int index = 0; index < sharers; ++index) {
    const IdSet share = share_of_mask(machine.topology, machine.launch.cpus, index, sharers);
    RC_ASSERT(!share.empty());
    all.insert(all.end(), share.begin(), share.end());
  }
  std::ranges::sort(all);
  RC_ASSERT(all == machine.launch.cpus.list());
}

}  // namespace
}  // namespace nodebench
