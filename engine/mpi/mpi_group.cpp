// The collective calls, on MPI. A failure of MPI itself ends the whole job, as is MPI's default.
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <numeric>

#include "engine/batch/process_group.h"

namespace sortal {
namespace {

// MPI counts in int, so longer messages go in parts.
constexpr size_t kMostItems = INT_MAX / sizeof(double);

// Open MPI spends a fifth of a second looking for networks, which processes on one machine do not need.
void prefer_shared_memory() {
  const char* all = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* local = std::getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (all == nullptr || local == nullptr || std::string_view(all) != local) return;
  for (const char* choice : {"OMPI_MCA_pml", "OMPI_MCA_btl", "OMPI_MCA_mtl"}) {
    if (std::getenv(choice) != nullptr) return;
  }
  ::setenv("OMPI_MCA_pml", "ob1", 1);
  ::setenv("OMPI_MCA_btl", "self,vader", 1);
}

class MpiGroup final : public ProcessGroup {
 public:
  MpiGroup() {
    prefer_shared_memory();
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &thread_level_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiGroup(const MpiGroup&) = delete;
  MpiGroup& operator=(const MpiGroup&) = delete;
  ~MpiGroup() override { MPI_Finalize(); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool allows_threads() const override { return thread_level_ >= MPI_THREAD_FUNNELED; }
  Traffic traffic() const override { return traffic_; }
  void abandon() override { any_failed(true); }

  // The values lie on a grid on which doubles add without error, so MPI may add them in any order.
  void sum(std::span<double> values) override {
    begin_call();
    for (size_t at = 0; at < values.size(); at += kMostItems) {
      const int count = static_cast<int>(std::min(kMostItems, values.size() - at));
      MPI_Allreduce(MPI_IN_PLACE, &values[at], count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    traffic_.bytes += values.size_bytes();
    traffic_.largest_sum_bytes = std::max<uint64_t>(traffic_.largest_sum_bytes, values.size_bytes());
  }

  std::vector<std::string> all_gather(std::string bytes) override {
    begin_call();
    const uint64_t own = bytes.size();
    std::vector<uint64_t> sizes(size_);
    MPI_Allgather(&own, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    const uint64_t total = std::accumulate(sizes.begin(), sizes.end(), uint64_t{0});
    traffic_.bytes += total - own;

    std::vector<std::string> parts(size_);
    std::string joined;
    for (int rank = 0; rank < size_; ++rank) parts[rank].reserve(sizes[rank]);
    joined.reserve(std::min<uint64_t>(total, kMostItems));
    begin_call();  // A process that had no memory for all this says so here.
    const uint64_t longest = *std::max_element(sizes.begin(), sizes.end());
    const uint64_t step = total <= kMostItems ? longest : kMostItems / size_;
    std::vector<int> counts(size_);
    std::vector<int> starts(size_);
    for (uint64_t at = 0; at < longest; at += step) {
      for (int rank = 0; rank < size_; ++rank) {
        counts[rank] = static_cast<int>(std::min(step, sizes[rank] - std::min(at, sizes[rank])));
      }
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
      joined.resize(starts.back() + counts.back());
      MPI_Allgatherv(bytes.data() + std::min(at, own), counts[rank_], MPI_BYTE, joined.data(), counts.data(),
                     starts.data(), MPI_BYTE, MPI_COMM_WORLD);
      for (int rank = 0; rank < size_; ++rank) parts[rank].append(joined, starts[rank], counts[rank]);
    }
    return parts;
  }

 private:
  // Every call starts with this same exchange, so that a process that has failed can answer any of them.
  static bool any_failed(bool failed) {
    int flag = failed ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &flag, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    return flag != 0;
  }

  void begin_call() {
    if (any_failed(false)) throw Abandoned();
    ++traffic_.calls;
  }

  int rank_ = 0;
  int size_ = 1;
  int thread_level_ = MPI_THREAD_SINGLE;
  Traffic traffic_;
};

}  // namespace
}  // namespace sortal

extern "C" sortal::ProcessGroup* sortal_mpi_entry() { return new sortal::MpiGroup; }
