#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace nodebench::stencil {

/// How far the horizontal operators reach, and so the fewest points along any axis.
inline constexpr int halo = 3;

struct Extent {
  int nx = 0;
  int ny = 0;
  int nz = 0;

  double points() const { return static_cast<double>(nx) * ny * nz; }
  bool operator==(const Extent&) const = default;
};

/// "192x192x64".
inline std::string to_string(const Extent& extent) {
  return std::to_string(extent.nx) + "x" + std::to_string(extent.ny) + "x" +
         std::to_string(extent.nz);
}

/// The indices from `begin` up to but excluding `end`.
struct Range {
  int begin = 0;
  int end = 0;

  int size() const { return std::max(end - begin, 0); }
  bool contains(int index) const { return begin <= index && index < end; }
  bool operator==(const Range&) const = default;
};

inline Range overlap(Range a, Range b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

enum class Axis { x, y };

constexpr Axis other(Axis axis) { return axis == Axis::x ? Axis::y : Axis::x; }

/// A rectangle of whole columns.
struct Rect {
  Range i{};
  Range j{};

  Range& along(Axis axis) { return axis == Axis::x ? i : j; }
  const Range& along(Axis axis) const { return axis == Axis::x ? i : j; }
  std::int64_t columns() const { return std::int64_t{i.size()} * j.size(); }
  bool empty() const { return columns() == 0; }
  bool operator==(const Rect&) const = default;
};

inline Rect overlap(const Rect& a, const Rect& b) { return {overlap(a.i, b.i), overlap(a.j, b.j)}; }

inline Rect all_columns(const Extent& extent) { return {{0, extent.nx}, {0, extent.ny}}; }

/// What remains of `outer` around `inner`, which is empty or lies inside it.
inline std::array<Rect, 4> rim_of(const Rect& outer, const Rect& inner) {
  if (inner.empty()) return {outer};
  return {{{outer.i, {outer.j.begin, inner.j.begin}},
           {outer.i, {inner.j.end, outer.j.end}},
           {{outer.i.begin, inner.i.begin}, inner.j},
           {{inner.i.end, outer.i.end}, inner.j}}};
}

/// West and south are towards lower i and j.
enum class Side { west, east, south, north };
inline constexpr std::array all_sides{Side::west, Side::east, Side::south, Side::north};

constexpr Axis axis_of(Side side) { return side <= Side::east ? Axis::x : Axis::y; }
constexpr bool is_low(Side side) { return side == Side::west || side == Side::south; }
constexpr Side opposite(Side side) { return static_cast<Side>(static_cast<int>(side) ^ 1); }

template <class T>
struct PerSide {
  std::array<T, 4> values{};

  T& operator[](Side side) { return values[static_cast<std::size_t>(side)]; }
  const T& operator[](Side side) const { return values[static_cast<std::size_t>(side)]; }
};

/// The columns of `rect` that its neighbour on `side` reads.
inline Rect edge_of(Rect rect, Side side) {
  Range& range = rect.along(axis_of(side));
  range =
      is_low(side) ? Range{range.begin, range.begin + halo} : Range{range.end - halo, range.end};
  return rect;
}

/// The columns that `rect` reads beyond `side`. The stencils are crosses, so there are no corners.
inline Rect halo_of(Rect rect, Side side) {
  Range& range = rect.along(axis_of(side));
  range =
      is_low(side) ? Range{range.begin - halo, range.begin} : Range{range.end, range.end + halo};
  return rect;
}

/// `index` on a periodic axis of `size` points.
constexpr int wrap(int index, int size) { return (index % size + size) % size; }

}  // namespace nodebench::stencil
