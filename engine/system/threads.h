// How many threads a run uses. OpenMP and oneTBB are both sized from this one number.
#pragma once

#include <filesystem>
#include <optional>

namespace sortal {

inline constexpr int kMaxThreads = 1024;

// The number requested, or else the least of the affinity mask, the cgroup quota, SLURM_CPUS_PER_TASK and
// OMP_NUM_THREADS. Call it before any parallel work, on the thread that will start that work: under OMP_PROC_BIND,
// OpenMP has pinned that thread to one core, and this widens its mask again so that oneTBB sees every core.
int settle_threads(std::optional<int> requested = {});

// The processors' worth of time that this process's control groups allow, rounded up. `root` is the file system's.
std::optional<int> cgroup_processors(const std::filesystem::path& root = "/");

}  // namespace sortal
