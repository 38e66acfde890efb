// The processes of one MPI job.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "kernels/base/collective.h"

namespace sortal {

// Thrown by a collective call when another process has failed. Only run_together() catches it.
struct Abandoned {};

// MPI runs for as long as this object lives.
class ProcessGroup : public Collective {
 public:
  // Answers the collective call that the other processes are in, or the next that they make, which then throws.
  virtual void abandon() = 0;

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

// Runs work that may make collective calls. If it throws in any process, it ends in all, and all throw that error.
void run_together(ProcessGroup& group, const std::function<void()>& work);

// Returns when every process has called it.
void wait_for_all(Collective& processes);

// This process's part of the processors that it may run on, where others of the group may run on them too.
int share_of_processors(Collective& processes);

}  // namespace sortal
