#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "harness/cuda/handles.hpp"
#include "stencil/gpu/footprint.hpp"
#include "topo/team.hpp"

namespace nodebench::stencil::gpu {

/// Arrays of one shape on the GPU, with zeros in their padding. Indices are global.
template <class T>
class Fields {
 public:
  /// The stream must outlive the fields.
  Fields(const Job& job, const cuda::Stream& stream)
      : columns_(job.part().columns),
        shape_(shape_of(job, columns_)),
        stream_(&stream),
        staged_(staged_tiles(shape_, sizeof(T))),
        staging_(cuda::Memory::pinned(bytes_of_tiles(staged_))) {
    for (int n = 0; n < field_count(job); ++n) {
      arrays_.push_back(cuda::Memory::on_device(stream.device(), shape_.size() * sizeof(T)));
      stream.fill((*this)[n], 0, arrays_.back().size());
    }
  }

  const Shape& shape() const { return shape_; }
  T* operator[](int n) const { return arrays_[n].template as<T>(); }
  T* last() const { return arrays_.back().template as<T>(); }

  void fill(int n, const Field& field, Team& team) const {
    for (Index first = 0; first < tiles(); first += staged_) {
      const Index count = std::min(staged_, tiles() - first);
      std::fill_n(staging_.as<T>(), count * shape_.tile_size, T{0});
      for_staged_columns(first, count, field, team, [&](int, std::span<double> column, T* staged) {
        for (int k = 0; k < shape_.nz; ++k) staged[Shape::z_offset(k)] = static_cast<T>(column[k]);
      });
      stream_->copy((*this)[n] + first * shape_.tile_size, staging_.as<T>(), bytes_of_tiles(count));
      stream_->wait();
    }
  }

  void read(int n, int i, int j, std::span<double> column) const {
    const Index start = shape_.at(i - columns_.i.begin, j - columns_.j.begin, 0);
    fetch(n, start / shape_.tile_size, 1);
    widen(staging_.as<T>() + start % tile_width, column);
  }

  /// The largest absolute difference; infinite for a NaN.
  double distance(int n, const Field& field, Team& team) const {
    std::vector<double> largest(team.size());
    std::vector found(team.size(), std::vector<double>(shape_.nz));
    for (Index first = 0; first < tiles(); first += staged_) {
      const Index count = std::min(staged_, tiles() - first);
      fetch(n, first, count);
      for_staged_columns(first, count, field, team,
                         [&](int thread, std::span<double> expected, const T* staged) {
                           widen(staged, found[thread]);
                           const double distance = column_distance(found[thread], expected);
                           largest[thread] = std::max(largest[thread], distance);
                         });
    }
    return std::ranges::max(largest);
  }

 private:
  Index tiles_in_row() const { return shape_.row_size / shape_.tile_size; }
  Index tiles() const { return tiles_in_row() * shape_.ny; }
  std::size_t bytes_of_tiles(Index count) const { return count * shape_.tile_size * sizeof(T); }

  void fetch(int n, Index first, Index count) const {
    stream_->copy(staging_.as<T>(), (*this)[n] + first * shape_.tile_size, bytes_of_tiles(count));
    stream_->wait();
  }

  void widen(const T* staged, std::span<double> column) const {
    for (int k = 0; k < shape_.nz; ++k) column[k] = staged[Shape::z_offset(k)];
  }

  /// Visits the columns of `count` tiles with the values of `field` and their place in the staging.
  template <class Visit>
  void for_staged_columns(Index first, Index count, const Field& field, Team& team,
                          Visit visit) const {
    team.run([&](int thread) {
      std::vector<double> column(shape_.nz);
      const Range mine = piece_of({0, static_cast<int>(count)}, thread, team.size());
      for (int tile = mine.begin; tile < mine.end; ++tile) {
        const auto i = static_cast<int>((first + tile) % tiles_in_row()) * tile_width;
        const auto j = static_cast<int>((first + tile) / tiles_in_row());
        for (int lane = 0; lane < at_most(shape_.nx - i, tile_width); ++lane) {
          field(columns_.i.begin + i + lane, columns_.j.begin + j, column);
          visit(thread, column, staging_.as<T>() + tile * shape_.tile_size + lane);
        }
      }
    });
  }

  Rect columns_;
  Shape shape_;
  const cuda::Stream* stream_;
  Index staged_;
  cuda::Memory staging_;
  std::vector<cuda::Memory> arrays_;
};

}  // namespace nodebench::stencil::gpu
