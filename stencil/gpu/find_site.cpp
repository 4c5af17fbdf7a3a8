#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "common/text.hpp"
#include "harness/cuda/handles.hpp"
#include "harness/cuda/observe.hpp"
#include "harness/cuda/provenance.hpp"
#include "stencil/gpu/mapping.hpp"
#include "stencil/gpu/site.hpp"

namespace nodebench::stencil::gpu {
namespace {

/// The first of the ranks' complaints, if any has one.
std::optional<std::string> first_complaint(World& world, const std::string& mine) {
  for (const std::string& complaint : world.all_gather(mine)) {
    if (!complaint.empty()) return complaint;
  }
  return std::nullopt;
}

int mapped_device(const std::vector<int>& mapping, const cuda::Gpus& gpus, const Setup& setup) {
  const auto mine = setup.ranks.begin() + setup.world->rank();
  const auto here = std::ranges::count(setup.ranks, mine->host, &RankPlace::host);
  const auto before = std::ranges::count(setup.ranks.begin(), mine, mine->host, &RankPlace::host);
  std::string complaint;
  if (here > std::ssize(mapping)) {
    complaint = fmt::format("a host has {} ranks, so give {} GPUs, not {}; they may repeat", here,
                            here, mapping.size());
  } else if (mapping[before] >= std::ssize(gpus.devices)) {
    complaint = fmt::format("there is no GPU {}: rank {} sees {}, numbered from 0", mapping[before],
                            setup.world->rank(), gpus.devices.size());
  }
  if (const auto first = first_complaint(*setup.world, complaint)) {
    throw UsageError("--device-mapping: " + *first);
  }
  return mapping[before];
}

/// Each rank may see other GPUs, under other numbers.
std::string name_of(const cuda::Device& device, const Setup& setup) {
  return setup.ranks[setup.world->rank()].host + " " + device.bus_id;
}

int nearest_free_device(const cuda::Gpus& gpus, const Setup& setup) {
  World& world = *setup.world;
  std::vector<std::string> all;
  std::vector<std::string> nearest;
  all.reserve(gpus.devices.size());
  for (const cuda::Device& device : gpus.devices) all.push_back(name_of(device, setup));
  const IdList& cpus = setup.teams.front().placement.cpus;
  for (const int index : cuda::nearest_devices(gpus.devices, setup.topology, cpus)) {
    nearest.push_back(all[index]);
  }
  const auto gather = [&](const std::vector<std::string>& names) {
    return world.all_gather(fmt::format("{}", fmt::join(names, "\n")));
  };
  const std::vector<std::string> every_nearest = gather(nearest);
  const std::vector<std::string> every_all = gather(all);
  std::vector<Choices> ranks(world.size());
  for (int rank = 0; rank < world.size(); ++rank) {
    ranks[rank] = {split(every_nearest[rank], "\n"), split(every_all[rank], "\n")};
  }
  return static_cast<int>(std::ranges::find(all, assign_gpus(ranks)[world.rank()]) - all.begin());
}

}  // namespace

Site find_site(const std::vector<int>& mapping, const Setup& setup) {
  if (!setup.topology.live) return {"the topology of another machine does not describe its GPUs"};
  World& world = *setup.world;
  const cuda::Gpus gpus = cuda::find_gpus();
  if (auto why = first_complaint(world, gpus.why_none)) return {std::move(why)};

  const cuda::Device& device = gpus.devices[mapping.empty() ? nearest_free_device(gpus, setup)
                                                            : mapped_device(mapping, gpus, setup)];
  const std::vector<std::string> taken = world.all_gather(name_of(device, setup));
  Site site{.device = device.index,
            .gpus = static_cast<int>(std::set(taken.begin(), taken.end()).size()),
            .l2_bytes = device.l2_bytes,
            .observe = [device](Case plain) { return cuda::observed(std::move(plain), {device}); },
            .describe = [gpus](Json& context) { cuda::describe(gpus, context); }};
  try {
    // Twice, since the contexts that the first round creates take memory themselves.
    for (int round = 0; round < 2; ++round) {
      world.together([&] { site.free_bytes = cuda::free_bytes(device.index); });
    }
  } catch (const std::runtime_error& error) {
    return {error.what()};
  }
  site.free_bytes /= std::ranges::count(taken, taken[world.rank()]);
  if (site.gpus < world.size()) {
    site.warnings.push_back(
        {"gpu_shared",
         fmt::format("{} ranks take turns on {} GPU(s), which lowers the figures; start one rank "
                     "for each GPU",
                     world.size(), site.gpus)});
  }
  return site;
}

}  // namespace nodebench::stencil::gpu
