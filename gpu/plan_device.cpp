// The cases of one GPU alone: its memory, caches, arithmetic and launches.

#include <fmt/core.h>

#include "gpu/cache.hpp"
#include "gpu/compute.hpp"
#include "gpu/planner.hpp"
#include "gpu/stream.hpp"

namespace nodebench::gpu {
namespace {

void add_streams(Planner& planner, const cuda::Device& device) {
  const std::uint64_t bytes = planner.array_bytes(device);
  std::vector<Warning> doubts;
  if (!outgrows(static_cast<double>(bytes), static_cast<double>(device.l2_bytes))) {
    doubts.push_back(
        {"arrays_in_cache",
         fmt::format("arrays of {} are under 4 times the GPU's {} of L2, so the figures "
                     "are not those of its memory; raise --size",
                     format_bytes(bytes), format_bytes(device.l2_bytes))});
  }
  for (const Type type : planner.options.types) {
    for (const OpTraits& traits : ops) {
      const CaseName name(fmt::format("gpu/{}", traits.name),
                          Keys{{"device", device.index}} + planner.array_keys(type));
      const Stream stream{traits.op, type, bytes, {.device = device.index}, device};
      Case c = stream_case(name, stream, planner.near(device));
      c.doubts = doubts;
      planner.add(std::move(c), {device}, device.peak_bytes_per_second());
    }
  }
}

void add_compute(Planner& planner, const cuda::Device& device) {
  const Placement thread = planner.near(device);
  for (const Type type : {Type::f32, Type::f64}) {
    const CaseName name("gpu/flops",
                        {{"type", type == Type::f32 ? "f32" : "f64"}, {"device", device.index}});
    planner.add(flops_case(name, device, type, thread), {device}, peak_flops(device, type));
  }
  for (const bool wait : {true, false}) {
    const Keys keys{{"wait", wait ? "each" : "last"}, {"device", device.index}};
    const CaseName name("gpu/launch", keys + planner.setup.one_core.keys);
    planner.add(launch_case(name, device.index, wait, thread), {device});
  }
}

void add_footprint_sweep(Planner& planner, const cuda::Device& device) {
  const Placement thread = planner.near(device);
  for (const bool through_l1 : {true, false}) {
    for (const std::uint64_t bytes : planner.footprints()) {
      if (bytes < 4 * mib) continue;  // too little to give each thread of a large GPU a load
      const CaseName name(
          "gpu/cache/read",
          {{"through", through_l1 ? "l1" : "l2"}, {"bytes", bytes}, {"device", device.index}});
      planner.add(reread_case(name, device, bytes, through_l1, thread), {device});
    }
  }
  for (const std::uint64_t bytes : planner.footprints()) {
    const CaseName name("gpu/cache/latency", {{"bytes", bytes}, {"device", device.index}});
    planner.add(latency_case(name, {bytes, {.device = device.index}, device}, thread), {device});
  }
}

}  // namespace

void plan_device(Planner& planner) {
  for (const cuda::Device& device : planner.devices) {
    add_streams(planner, device);
    add_compute(planner, device);
  }
  add_footprint_sweep(planner, planner.devices.front());
}

}  // namespace nodebench::gpu
