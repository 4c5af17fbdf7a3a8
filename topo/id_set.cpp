#include "topo/id_set.hpp"

#include <fmt/core.h>
#include <hwloc/bitmap.h>

#include <new>

#include "common/error.hpp"
#include "common/flags.hpp"

namespace nodebench {

IdSet::Iterator& IdSet::Iterator::operator++() {
  id = hwloc_bitmap_next(bitmap, id);
  return *this;
}

IdSet::Iterator IdSet::Iterator::operator++(int) {
  const Iterator before = *this;
  ++*this;
  return before;
}

IdSet::IdSet() : bitmap_(hwloc_bitmap_alloc(), hwloc_bitmap_free) {
  if (!bitmap_) throw std::bad_alloc();
}

IdSet::IdSet(std::initializer_list<int> ids) : IdSet(IdList(ids)) {}

IdSet::IdSet(const IdList& ids) : IdSet() {
  for (const int id : ids) insert(id);
}

IdSet IdSet::of(const hwloc_bitmap_s* bitmap) {
  IdSet ids;
  hwloc_bitmap_copy(ids.bitmap(), bitmap);
  hwloc_bitmap_clr_range(ids.bitmap(), max_cpus, -1);  // a bitmap may be infinite
  return ids;
}

IdSet::IdSet(const IdSet& other) : IdSet() { *this = other; }

IdSet& IdSet::operator=(const IdSet& other) {
  if (this != &other) hwloc_bitmap_copy(bitmap(), other.bitmap());
  return *this;
}

IdSet::Iterator IdSet::begin() const { return {bitmap(), hwloc_bitmap_first(bitmap())}; }

int IdSet::size() const { return hwloc_bitmap_weight(bitmap()); }

bool IdSet::contains(int id) const { return id >= 0 && hwloc_bitmap_isset(bitmap(), id) != 0; }

bool IdSet::intersects(const IdSet& other) const {
  return hwloc_bitmap_intersects(bitmap(), other.bitmap()) != 0;
}

void IdSet::insert(int id) {
  if (id < 0 || id >= max_cpus) {
    throw UsageError(
        fmt::format("CPUs and NUMA nodes have numbers below {}, not {}", max_cpus, id));
  }
  hwloc_bitmap_set(bitmap(), id);
}

IdSet& IdSet::operator|=(const IdSet& other) {
  hwloc_bitmap_or(bitmap(), bitmap(), other.bitmap());
  return *this;
}

IdSet IdSet::operator&(const IdSet& other) const {
  IdSet both;
  hwloc_bitmap_and(both.bitmap(), bitmap(), other.bitmap());
  return both;
}

IdSet IdSet::operator-(const IdSet& other) const {
  IdSet rest;
  hwloc_bitmap_andnot(rest.bitmap(), bitmap(), other.bitmap());
  return rest;
}

bool IdSet::operator==(const IdSet& other) const {
  return hwloc_bitmap_isequal(bitmap(), other.bitmap()) != 0;
}

// hwloc's own reader knows no stride, and takes "3-" for all CPUs from 3 on and "010" for 8.
IdSet parse_id_set(std::string_view text) {
  const auto number = integer_in(0, max_cpus - 1);
  IdSet ids;
  try {
    for (const std::string& item : split_items({std::string(text)})) {
      const std::size_t dash = item.find('-');
      const bool range = dash != std::string::npos;
      const std::size_t colon = range ? item.find(':', dash) : std::string::npos;
      const int first = number(item.substr(0, dash));
      const int last = range ? number(item.substr(dash + 1, colon - dash - 1)) : first;
      const int stride = colon == std::string::npos ? 1 : number(item.substr(colon + 1));
      if (last < first || stride == 0) throw UsageError("a range must rise");
      for (int id = first; id <= last; id += stride) ids.insert(id);
    }
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("'{}' is not a list such as 0-3,8: {}", text, error.what()));
  }
  return ids;
}

std::string format_ids(const IdSet& ids) {
  std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, ids.bitmap()), '\0');
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, ids.bitmap());
  return text;
}

}  // namespace nodebench
