#include "interconnect/curve_model.hpp"

#include <algorithm>
#include <cmath>

#include "results/statistics.hpp"

namespace nodebench::interconnect {
namespace {

using Points = std::vector<CurvePoint>;

double size_of(const CurvePoint& point) { return static_cast<double>(point.bytes); }
double bandwidth_of(const CurvePoint& point) { return size_of(point) / point.seconds; }

std::optional<double> startup(const Points& points) {
  std::vector<double> times;
  for (const CurvePoint& point : points) {
    if (point.bytes <= 64 && times.size() < 3) times.push_back(point.seconds);
  }
  return times.empty() ? std::nullopt : std::optional(median(times));
}

/// Where the curve first reaches `bandwidth`, taking the time as linear between two sizes.
std::optional<double> size_reaching(const Points& points, double bandwidth) {
  const auto above = std::ranges::find_if(
      points, [&](const CurvePoint& point) { return bandwidth_of(point) >= bandwidth; });
  if (above == points.begin() || above == points.end()) return {};
  const CurvePoint& below = *(above - 1);
  const double shortfall = bandwidth * below.seconds - size_of(below);
  const double surplus = size_of(*above) - bandwidth * above->seconds;
  return std::lerp(size_of(below), size_of(*above), shortfall / (shortfall + surplus));
}

/// A jump is a lasting rise of the cost per message. So one stray point on either side makes none,
/// and neither does leaving a cache, which raises the cost per byte.
std::vector<Jump> find_jumps(const Points& points, double peak) {
  constexpr double least_rise = 0.3;
  std::vector<Jump> jumps;
  for (std::size_t i = 0; i + 2 < points.size(); ++i) {
    const CurvePoint& from = points[i];
    const CurvePoint& to = points[i + 1];
    const CurvePoint& next = points[i + 2];
    const double before = std::max(from.seconds, points[i > 0 ? i - 1 : 0].seconds);
    const double after = std::min(to.seconds, next.seconds);
    const double slope = std::max(1 / peak, (next.seconds - after) / (size_of(next) - size_of(to)));
    const double rise = after - slope * size_of(to) - std::max(0.0, before - slope * size_of(from));
    const double noise = (from.spread * before + to.spread * after) / 2;
    if (rise > std::max(least_rise * before, noise)) jumps.push_back({from.bytes, to.bytes, rise});
  }
  return jumps;
}

}  // namespace

CurveModel model_curve(std::vector<CurvePoint> points) {
  std::ranges::sort(points, {}, &CurvePoint::bytes);
  double peak = 0;
  for (const CurvePoint& point : points) peak = std::max(peak, bandwidth_of(point));
  return {startup(points), peak, size_reaching(points, peak / 2), find_jumps(points, peak)};
}

}  // namespace nodebench::interconnect
