#include "harness/cuda/observe.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace nodebench::cuda {
namespace {

// The other reasons, such as being idle, say nothing against a figure.
constexpr std::array<std::pair<std::uint64_t, std::string_view>, 5> throttles{{
    {0x04, "its power limit"},
    {0x08, "a hardware slowdown"},
    {0x20, "its temperature"},
    {0x40, "overheating"},
    {0x80, "the power supply's brake"},
}};

class NvtxRange {
 public:
  explicit NvtxRange(const std::string& name) { nvtxRangePushA(name.c_str()); }
  ~NvtxRange() { nvtxRangePop(); }
  NvtxRange(const NvtxRange&) = delete;
  NvtxRange& operator=(const NvtxRange&) = delete;
};

class Observed : public Workload {
 public:
  Observed(const Case& plain, std::vector<Device> devices)
      : range_(plain.name),
        workload_(plain.make_workload()),
        devices_(std::move(devices)),
        reasons_(devices_.size()) {}

  double run(std::int64_t iterations) override {
    const double seconds = workload_->run(iterations);
    read_sensors(seconds / static_cast<double>(iterations));
    return seconds;
  }

  Counters counters() override {
    Counters all = workload_->counters();
    all.insert(sensors_.begin(), sensors_.end());
    return all;
  }

  Findings verify() override {
    Findings findings = workload_->verify();
    for (std::size_t d = 0; d < devices_.size(); ++d) {
      for (const auto& [bit, cause] : throttles) {
        if ((reasons_[d] & bit) == 0) continue;
        findings.warnings.push_back(
            {"gpu_throttled",
             fmt::format("GPU {} lowered its clock because of {}; the counters gpu_sm_hertz and "
                         "gpu_throttle_reasons show in which cases.",
                         devices_[d].index, cause)});
      }
    }
    return findings;
  }

 private:
  // The sensors lag by some tens of milliseconds, so they still show the run that has just ended.
  // A thread that polled them meanwhile would compete with the work for the driver.
  void read_sensors(double iteration_seconds) {
    sensors_.clear();
    std::uint64_t all_reasons = 0;
    for (std::size_t d = 0; d < devices_.size(); ++d) {
      const Nvml& nvml = devices_[d].nvml;
      if (const auto watts = nvml.watts()) {
        sensors_["gpu_watts"] += *watts;
        sensors_["gpu_joules"] += *watts * iteration_seconds;
      }
      if (const auto hertz = nvml.sm_hertz()) {
        double& lowest = sensors_.try_emplace("gpu_sm_hertz", *hertz).first->second;
        lowest = std::min(lowest, *hertz);
      }
      if (const auto reasons = nvml.throttle_reasons()) {
        reasons_[d] |= *reasons;
        all_reasons |= *reasons;
        sensors_["gpu_throttle_reasons"] = static_cast<double>(all_reasons);
      }
    }
  }

  NvtxRange range_;
  std::unique_ptr<Workload> workload_;
  std::vector<Device> devices_;
  std::vector<std::uint64_t> reasons_;
  Counters sensors_;
};

}  // namespace

Case observed(Case plain, std::vector<Device> devices) {
  Case result = plain;
  result.make_workload = [plain = std::move(plain), devices = std::move(devices)] {
    return std::make_unique<Observed>(plain, devices);
  };
  return result;
}

}  // namespace nodebench::cuda
