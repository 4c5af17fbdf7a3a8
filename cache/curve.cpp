#include "cache/curve.hpp"

#include <algorithm>
#include <map>

namespace nodebench::cache {
namespace {

constexpr double flat = 1.3;        ///< the most that a plateau rises
constexpr double least_step = 1.8;  ///< smaller steps are a level's own slope

/// Removes from `rest` the flat stretch that spans the widest range of x, and returns it.
Curve take_widest(Curve& rest) {
  auto best_first = rest.begin();
  auto best_last = rest.begin();
  auto last = rest.begin();
  for (auto first = rest.begin(); first != rest.end(); ++first) {
    while (last + 1 != rest.end() && (last + 1)->y <= flat * first->y) ++last;
    if (last->x / first->x > best_last->x / best_first->x) {
      best_first = first;
      best_last = last;
    }
  }
  Curve taken(best_first, best_last + 1);
  rest.erase(best_first, best_last + 1);
  return taken;
}

}  // namespace

Curve curve_of(const std::vector<Figure>& figures, const Selector& cases, std::string_view x,
               std::string_view y) {
  std::map<double, Sample> points;
  for (const Figure& figure : figures) {
    if (figure.invalid || !cases(figure.name) || !figure.counter(x) || !figure.counter(y)) continue;
    points[*figure.counter(x)] = {*figure.counter(x), *figure.counter(y), &figure};
  }
  Curve curve;
  for (const auto& entry : points) curve.push_back(entry.second);
  return curve;
}

Sample median_point(Curve curve) {
  std::ranges::sort(curve, {}, &Sample::y);
  return curve[(curve.size() - 1) / 2];
}

std::vector<Curve> plateaus(Curve curve) {
  std::erase_if(curve, [](const Sample& point) { return point.x <= 0 || point.y <= 0; });
  if (curve.empty()) return {};
  // Disturbances only ever add time, so a point is no slower than any to its right.
  for (std::size_t i = curve.size() - 1; i > 0; --i) {
    curve[i - 1].y = std::min(curve[i - 1].y, curve[i].y);
  }
  const Sample end = curve.back();
  std::vector<Curve> found;
  const auto keep_if_new = [&](const Curve& stretch) {
    const double level = median_point(stretch).y;
    const auto near = [&](const Curve& known) {
      const double ratio = median_point(known).y / level;
      return std::max(ratio, 1 / ratio) < least_step;
    };
    if (std::ranges::none_of(found, near)) found.push_back(stretch);
  };
  while (!curve.empty()) {
    const Curve stretch = take_widest(curve);
    if (stretch.back().x < 1.95 * stretch.front().x) break;  // sizes are rounded
    keep_if_new(stretch);
  }
  keep_if_new({end});
  std::ranges::sort(found, {}, [](const Curve& plateau) { return plateau.front().x; });
  return found;
}

}  // namespace nodebench::cache
