// The processes of one MPI job.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "engine/system/threads.h"
#include "kernels/base/collective.h"

namespace sortal {

// Thrown by a collective call when another process has failed. Only run_together() catches it.
struct Abandoned {};

// MPI runs for as long as this object lives.
class ProcessGroup : public Collective {
 public:
  // Answers the collective call that the other processes are in, or the next that they make, which then throws.
  virtual void abandon() = 0;

  // Whether this MPI lets a process have threads besides the one that calls it.
  virtual bool allows_threads() const = 0;

  // What this process has received from collective calls.
  struct Traffic {
    uint64_t calls = 0;
    uint64_t bytes = 0;
    uint64_t largest_sum_bytes = 0;
  };
  virtual Traffic traffic() const = 0;
};

// Throws UsageError if this build has no MPI, or if the launcher did not connect its processes.
std::unique_ptr<ProcessGroup> start_mpi();
bool mpi_was_started();

// Runs work that may make collective calls. If it throws in any process, it ends in all, and all throw that error.
void run_together(ProcessGroup& group, const std::function<void()>& work);

// Returns when every process has called it.
void wait_for_all(Collective& processes);

// This process's part of the tightest of its pools, each of which it shares with those of the group that are in it.
int share_of_processors(Collective& processes, const std::vector<ProcessorPool>& pools);

}  // namespace sortal
