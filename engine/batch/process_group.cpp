#include "engine/batch/process_group.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>
#include <exception>

#include "engine/system/module.h"
#include "engine/table/agreement.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

bool mpi_started = false;

}  // namespace

bool mpi_was_started() { return mpi_started; }

std::unique_ptr<ProcessGroup> start_mpi() {
  const auto start = reinterpret_cast<ProcessGroup* (*)()>(module_entry("mpi"));
  if (start == nullptr) {
    throw UsageError(
        "this build has no MPI. Install Open MPI (on Debian, libopenmpi-dev), or create the conda environment of "
        "environment.yml, and build again");
  }
  std::unique_ptr<ProcessGroup> group(start());
  mpi_started = true;
  // Otherwise each process would do the whole job.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* launched = std::getenv(name);
    if (launched == nullptr) continue;
    if (group->size() > 1 || std::strtol(launched, nullptr, 10) <= 1) break;
    throw UsageError(
        fmt::format("{} processes were started, but MPI did not connect them. Use 'srun --mpi=pmix', or the mpirun of "
                    "the MPI that this program was built with",
                    launched));
  }
  return group;
}

void run_together(ProcessGroup& group, const std::function<void()>& work) {
  std::exception_ptr failure;
  try {
    work();
    wait_for_all(group);
    return;
  } catch (const Abandoned&) {
    // The error is another process's to tell.
  } catch (...) {
    failure = std::current_exception();
    group.abandon();
  }
  together(group, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void wait_for_all(Collective& processes) { processes.sum({}); }

int share_of_processors(Collective& processes, const std::vector<ProcessorPool>& pools) {
  utsname machine = {};
  ::uname(&machine);
  std::vector<std::string> names;
  names.reserve(pools.size());
  for (const ProcessorPool& pool : pools) names.push_back(fmt::format("{} {}", machine.nodename, pool.name));
  const std::vector<std::vector<std::string>> everyone = gather_values(processes, names);
  int share = kMaxThreads;
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    const auto members = std::count_if(everyone.begin(), everyone.end(), [&](const std::vector<std::string>& theirs) {
      return std::find(theirs.begin(), theirs.end(), names[pool]) != theirs.end();
    });
    share = std::min<int>(share, pools[pool].processors / members);
  }
  return std::max(share, 1);
}

}  // namespace sortal
