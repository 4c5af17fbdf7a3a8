#include "harness/cuda/observe.hpp"

#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "results/statistics.hpp"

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

// The power sensor is updated ten times a second. Any sooner it shows what ran before this case.
constexpr double power_lag_seconds = 0.125;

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
      : range_(plain.name.text()),
        workload_(plain.make_workload()),
        devices_(std::move(devices)),
        reasons_(devices_.size()) {}

  double run(std::int64_t iterations) override {
    const double seconds = workload_->run(iterations);
    busy_seconds_ += seconds;
    iteration_seconds_ = seconds / static_cast<double>(iterations);
    read_clocks();
    read_power();
    return seconds;
  }

  Counters counters() override {
    Counters all = workload_->counters();
    all.insert(clocks_.begin(), clocks_.end());
    return all;
  }

  Findings verify() override {
    Findings findings = workload_->verify();
    if (!watts_.empty()) {
      const double watts = median(watts_);
      findings.counters["gpu_watts"] = watts;
      findings.counters["gpu_joules"] = watts * iteration_seconds_;
    }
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
  // The sensors lag, so they still show the run that has just ended. A thread that polled them
  // meanwhile would compete with the work for the driver.
  void read_clocks() {
    clocks_.clear();
    std::uint64_t all_reasons = 0;
    for (std::size_t d = 0; d < devices_.size(); ++d) {
      const Nvml& nvml = devices_[d].nvml;
      if (const auto hertz = nvml.sm_hertz()) {
        double& lowest = clocks_.try_emplace("gpu_sm_hertz", *hertz).first->second;
        lowest = std::min(lowest, *hertz);
      }
      if (const auto reasons = nvml.throttle_reasons()) {
        reasons_[d] |= *reasons;
        all_reasons |= *reasons;
        clocks_["gpu_throttle_reasons"] = static_cast<double>(all_reasons);
      }
    }
  }

  void read_power() {
    if (busy_seconds_ < power_lag_seconds) return;
    double total = 0;
    for (const Device& device : devices_) {
      const auto watts = device.nvml.watts();
      if (!watts) return;
      total += *watts;
    }
    watts_.push_back(total);
  }

  NvtxRange range_;
  std::unique_ptr<Workload> workload_;
  std::vector<Device> devices_;
  std::vector<std::uint64_t> reasons_;
  Counters clocks_;
  std::vector<double> watts_;
  double busy_seconds_ = 0;
  double iteration_seconds_ = 0;
};

}  // namespace

Case observed(Case plain, std::vector<Device> devices) {
  Case result = plain;
  result.needs_its_cpus = false;
  for (const Device& device : devices) {
    if (!device.failure.empty()) return doomed(result, {"gpu_failed", device.failure});
  }
  result.make_workload = [plain = std::move(plain), devices = std::move(devices)] {
    return std::make_unique<Observed>(plain, devices);
  };
  return result;
}

}  // namespace nodebench::cuda
