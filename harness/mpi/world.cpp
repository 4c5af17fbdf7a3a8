#include "harness/mpi/world.hpp"

#include <climits>
#include <cstdint>
#include <numeric>

#include "common/error.hpp"
#include "harness/mpi/calls.hpp"
#include "harness/mpi/launcher.hpp"
#include "harness/mpi/library.hpp"
#include "harness/watchdog.hpp"

namespace nodebench {
namespace {

class MpiWorld final : public World {
 public:
  explicit MpiWorld(int thread_level) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, thread_level, &provided);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  ~MpiWorld() override {
    const Waiting waiting;
    MPI_Finalize();
  }
  MpiWorld(const MpiWorld&) = delete;
  MpiWorld& operator=(const MpiWorld&) = delete;

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  double max(double value) override {
    const Waiting waiting;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD),
              "MPI_Allreduce");
    return value;
  }

  std::vector<std::string> all_gather(const std::string& text) override {
    const Waiting waiting;
    const int length = static_cast<int>(text.size());
    std::vector<int> lengths(size_);
    check_mpi(MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, MPI_COMM_WORLD),
              "MPI_Allgather");
    const auto total = std::accumulate(lengths.begin(), lengths.end(), std::int64_t{0});
    if (total > INT_MAX) throw std::runtime_error("the ranks have over 2 GiB of text to exchange");

    std::vector<std::string> texts(size_);
    if (total == 0) return texts;
    std::vector<int> starts(size_);
    std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
    std::string joined(total, '\0');
    check_mpi(MPI_Allgatherv(text.data(), length, MPI_CHAR, joined.data(), lengths.data(),
                             starts.data(), MPI_CHAR, MPI_COMM_WORLD),
              "MPI_Allgatherv");
    for (int rank = 0; rank < size_; ++rank)
      texts[rank] = joined.substr(starts[rank], lengths[rank]);
    return texts;
  }

 private:
  int rank_ = 0;
  int size_ = 1;
};

std::unique_ptr<World> make_world(int thread_level) {
  const Task task = current_task();
  if (!has_process_manager()) {
    if (task.count == 1) return std::make_unique<World>();
#ifdef OPEN_MPI
    // Its MPI_Init would abort, with a page of text from every task.
    throw UsageError(explain_wrong_launcher(task, mpi_library()));
#endif
  }
  auto world = std::make_unique<MpiWorld>(thread_level);
  if (world->size() == 1 && task.count > 1)
    throw UsageError(explain_wrong_launcher(task, mpi_library()));
  return world;
}

}  // namespace

std::unique_ptr<World> make_mpi_world() { return make_world(MPI_THREAD_FUNNELED); }

std::unique_ptr<World> make_single_threaded_mpi_world() { return make_world(MPI_THREAD_SINGLE); }

}  // namespace nodebench
