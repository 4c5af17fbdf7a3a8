#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/cuda/handles.hpp"
#include "harness/cuda/observe.hpp"
#include "harness/cuda/provenance.hpp"
#include "harness/cuda/ranks.hpp"
#include "stencil/gpu/site.hpp"

namespace nodebench::stencil::gpu {
namespace {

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
  if (const auto first = setup.world->first_complaint(complaint)) {
    throw UsageError("--device-mapping: " + *first);
  }
  return mapping[before];
}

}  // namespace

Site find_site(const std::vector<int>& mapping, const Setup& setup) {
  if (!setup.topology.live) return {"the topology of another machine does not describe its GPUs"};
  World& world = *setup.world;
  const cuda::Gpus gpus = cuda::find_gpus();
  if (auto why = world.first_complaint(gpus.why_none)) return {std::move(why)};

  const IdList& cpus = setup.teams.front().placement.cpus;
  const cuda::Device& device =
      gpus.devices[mapping.empty() ? cuda::nearest_free_device(gpus, setup, cpus)
                                   : mapped_device(mapping, gpus, setup)];
  const cuda::Sharing sharing = cuda::sharing_of(device, setup);
  Site site{.device = device.index,
            .gpus = sharing.gpus,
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
  site.free_bytes /= sharing.ranks_on_mine;
  site.warnings = sharing.warnings;
  return site;
}

}  // namespace nodebench::stencil::gpu
