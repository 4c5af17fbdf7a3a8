// Between each two GPUs. In a name, `device` does the work: it reads from `peer` or writes to it.

#include <array>

#include "gpu/cache.hpp"
#include "gpu/planner.hpp"
#include "gpu/transfer.hpp"
#include "harness/cuda/link.hpp"

namespace nodebench::gpu {
namespace {

struct PeerMethod {
  Engine engine;
  bool access;

  Keys keys() const { return {{"engine", to_string(engine)}, {"access", access ? "on" : "off"}}; }
};

// Without peer access a kernel cannot reach the other GPU, and a copy goes through the host.
constexpr std::array<PeerMethod, 3> peer_methods{{
    {Engine::copy, true},
    {Engine::kernel, true},
    {Engine::copy, false},
}};

class Pair {
 public:
  Pair(Planner& planner, const cuda::Device& device, const cuda::Device& peer)
      : planner_(planner),
        device_(device),
        peer_(peer),
        thread_(planner.near(device)),
        link_(cuda::peer_link(device, peer).peak_bytes_per_second) {}

  void add_bandwidth(const PeerMethod& method, bool write, int ways) const {
    Traffic traffic{
        {transfer("forward", method, write, device_, peer_)}, planner_.one_size(), method.access};
    if (ways == 2) traffic.transfers.push_back(transfer("reverse", method, write, peer_, device_));
    const CaseName name(write ? "gpu/peer/write" : "gpu/peer/read",
                        method.keys() + Keys{{"ways", ways}, {"bytes", traffic.bytes}});
    add(transfer_case(name, traffic, thread_), method,
        method.access && link_ ? std::optional(*link_ * ways) : std::nullopt);
  }

  /// A kernel chases pointers. The copy engine makes the smallest copies, one after the other.
  void add_latency(const PeerMethod& method, bool write) const {
    const bool chase = method.engine == Engine::kernel;
    if (chase && write) return;  // nothing waits for a store
    const std::uint64_t bytes = chase ? planner_.chain_bytes(device_) : 16;
    const CaseName name(write ? "gpu/peer_latency/write" : "gpu/peer_latency/read",
                        method.keys() + Keys{{"bytes", bytes}});
    Case c =
        chase ? latency_case(name, {bytes, {.device = peer_.index}, device_}, thread_)
              : transfer_case(name,
                              {{transfer("", method, write, device_, peer_)}, bytes, method.access},
                              thread_);
    c.bytes = 0;
    c.dependents = 1;
    add(std::move(c), method, {});
  }

 private:
  static Transfer transfer(const char* label, const PeerMethod& method, bool write,
                           const cuda::Device& doer, const cuda::Device& other) {
    const Site own{.device = doer.index};
    const Site far{.device = other.index};
    return {label, write ? own : far, write ? far : own, method.engine, doer};
  }

  void add(Case c, const PeerMethod& method, std::optional<double> peak) const {
    c.name = c.name.with({{"device", device_.index}, {"peer", peer_.index}});
    if (method.access &&
        !(device_.peers.contains(peer_.index) && peer_.peers.contains(device_.index))) {
      c.skip = Reason{"no_peer_access",
                      "these GPUs have no peer access; `nvidia-smi topo -p2p r` says why"};
    }
    planner_.add(std::move(c), {device_, peer_}, peak);
  }

  Planner& planner_;
  const cuda::Device& device_;
  const cuda::Device& peer_;
  Placement thread_;
  std::optional<double> link_;
};

}  // namespace

void plan_peers(Planner& planner) {
  if (planner.devices.size() == 1)
    planner.skip(CaseName("gpu/peer"), {"one_gpu", "needs two GPUs"});
  for (const cuda::Device& device : planner.devices) {
    for (const cuda::Device& peer : planner.devices) {
      if (peer.index == device.index) continue;
      const Pair pair(planner, device, peer);
      for (const PeerMethod& method : peer_methods) {
        for (const bool write : {false, true}) {
          pair.add_bandwidth(method, write, 1);
          if (device.index < peer.index) pair.add_bandwidth(method, write, 2);
          pair.add_latency(method, write);
        }
      }
    }
  }
}

}  // namespace nodebench::gpu
