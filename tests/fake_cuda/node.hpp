#pragma once

// The machines that the fake runtime and the fake NVML play.

#include <cstdlib>
#include <string>

namespace fake_cuda {

inline long long setting(const char* name, long long otherwise) {
  const char* const text = std::getenv(name);
  return text ? std::stoll(text) : otherwise;
}

inline std::string text_setting(const char* name, const char* otherwise = "") {
  const char* const text = std::getenv(name);
  return text ? text : otherwise;
}

struct Node {
  const char* gpu = "Fake A100";
  int count = 4;
  int major = 8;
  int multiprocessors = 108;
  int sm_kilohertz = 1'410'000;
  int memory_kilohertz = 1'593'000;
  int bus_bits = 5120;
  int l2_bytes = 40 << 20;
  std::size_t memory_bytes = std::size_t{80} << 30;
  bool peer_access = true;
  bool coherent = false;
  int driver_version = 13000;
};

inline Node node() {
  const char* const text = std::getenv("FAKE_CUDA_NODE");
  const std::string name = text ? text : "a100x4";
  if (name == "a100x4") return {.count = std::getenv("FAKE_CUDA_ONLY") ? 1 : 4};
  if (name == "no_peer") return {.gpu = "Fake A100 PCIe", .count = 2, .peer_access = false};
  if (name == "no_gpu") return {.count = 0};
  if (name == "old_driver") return {.count = 0, .driver_version = 11040};
  if (name == "no_driver") return {.count = 0, .driver_version = 0};
  if (name != "gh200") std::abort();
  return {.gpu = "Fake GH200",
          .count = 1,
          .major = 9,
          .multiprocessors = 132,
          .sm_kilohertz = 1'980'000,
          .memory_kilohertz = 2'619'000,
          .bus_bits = 6144,
          .l2_bytes = 60 << 20,
          .memory_bytes = std::size_t{96} << 30,
          .coherent = true};
}

/// GPU n is at 00FA:0n:00.0, where no real device is.
inline constexpr unsigned pci_domain = 0xFA;

}  // namespace fake_cuda
