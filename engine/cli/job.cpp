#include "engine/cli/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/batch/digest.h"
#include "engine/batch/own_files.h"
#include "engine/batch/shared_labels.h"
#include "engine/batch/team.h"
#include "engine/cli/console.h"
#include "engine/cli/signals.h"
#include "engine/fit/averaged_fit.h"
#include "engine/model/model_file.h"
#include "engine/model/names.h"
#include "engine/output/wording.h"
#include "engine/table/agreement.h"
#include "engine/table/csv_cell.h"
#include "engine/table/limits.h"
#include "search/state_bytes.h"

namespace sortal {
namespace {

constexpr double kCheckpointSeconds = 60;
// The digest of a smaller table is quick enough on one thread to wait until a checkpoint is written.
constexpr uint64_t kBytesDigestedLate = uint64_t{1} << 30;

double checkpoint_interval(const Invocation& invocation) {
  const auto seconds = invocation.value<double>("checkpoint-every");
  if (!seconds) return kCheckpointSeconds;
  if (!(*seconds >= 0)) throw UsageError(fmt::format("--checkpoint-every takes seconds from 0 up, not {}", *seconds));
  if (!invocation.given.contains("output")) throw UsageError("checkpoints go in the results' folder; add -o DIR");
  return *seconds;
}

struct EarlierRun {
  std::string run;
  bool interrupted = false;
};

EarlierRun earlier_run_in(const std::filesystem::path& folder) {
  if (std::error_code error; !std::filesystem::is_regular_file(folder / kSummaryFile, error)) return {};
  const auto summary = nlohmann::ordered_json::parse(read_file(folder / kSummaryFile), nullptr, false);
  if (!summary.contains("run") || !summary["run"].is_string() || !summary.contains("stop_reason")) return {};
  return {summary["run"], summary["stop_reason"] == name_of(StopReason::kInterrupted)};
}

}  // namespace

void add_job_options(po::options_description& options) {
  auto add = options.add_options();
  add("checkpoint-every", po::value<double>()->value_name("S"), "seconds between checkpoints in DIR (default: 60)");
  add("mpi", po::value<std::string>()->value_name("WAY"),
      "under mpirun or srun: rows, to share out a large table, or restarts, to share a hard search");
}

Job::Job(Invocation invocation, ProcessGroup* group)
    : invocation_(std::move(invocation)),
      group_(group),
      everyone_(group == nullptr ? alone_ : *group),
      shares_rows_(invocation_.value<std::string>("mpi") == "rows") {
  if (group_ != nullptr && !group_->allows_threads() && std::exchange(invocation_.threads, 1) > 1 && is_first()) {
    print_warning("this MPI does not allow threads, so each process uses one; start a process for each core");
  }
  if (everyone_.size() == 1) return;
  const int share = share_of_processors(everyone_, processor_pools());
  if (!invocation_.given.contains("threads")) invocation_.threads = std::min(invocation_.threads, share);
  // The size of a team changes its result, and so is one of the run's settings.
  if (!shares_rows_) invocation_.typed.emplace("mpi restarts", fmt::format("on {} processes", everyone_.size()));
}

void Job::open_folder(const RunInputs& inputs) {
  const auto path = invocation_.value<std::string>("output");
  const double interval = checkpoint_interval(invocation_);
  refuse_options_that_need_folder(invocation_);
  if (!path) return;
  if (is_first()) {
    checkpoints_.emplace(*path, run_settings(invocation_), interval, invocation_.flag("overwrite"));
    claim_folder(*path, inputs);
  }
  wait_for_all(everyone_);
  if (shares_rows_ && !std::filesystem::is_directory(*path)) {
    throw UsageError(fmt::format("process {} cannot see the folder {}; choose one on a file system that all share",
                                 everyone_.rank(), *path));
  }
  wait_for_all(everyone_);
}

void Job::claim_folder(const std::string& path, const RunInputs& inputs) {
  // Data that comes from a pipe, or was copied afresh, is known for the same by the checkpoint alone.
  const EarlierRun earlier = earlier_run_in(path);
  folder_ = open_result_folder(invocation_, inputs, earlier.interrupted && checkpoints_ && checkpoints_->found());
  already_finished_ = !earlier.interrupted && !earlier.run.empty() && earlier.run == folder_->run();
}

Dataset Job::read(const Input& input, const ReadOptions& options) {
  const Stopwatch watch;
  ReadOptions stoppable = options;
  stoppable.stop = stop_signalled;
  Dataset data = read_files(input.files, stoppable);
  if (invocation_.flag("save-table") && data.total_rows * column_count(data.columns) > kMaxExpandedCells &&
      find_matrix_column(data.columns) != nullptr) {
    throw UsageError(fmt::format("--save-table would write more than {} cells of this matrix; use labels.csv",
                                 grouped(kMaxExpandedCells)));
  }
  print_log(fmt::format("Read {} and {} in {:.2f} s", counted(data.total_rows, "row"),
                        counted(column_count(data.columns), "column"), watch.seconds()));
  return data;
}

Dataset Job::read_files(const std::vector<std::string>& paths, const ReadOptions& options) {
  if (shares_rows_) return read_shares(paths, options, everyone_);
  for (const std::string& path : paths) {
    if (everyone_.size() > 1 && (path == "-" || std::filesystem::is_fifo(path))) {
      throw UsageError(fmt::format("every process must read the whole table, so give a file, not a pipe ({})", path));
    }
  }
  try {
    return read_dataset(paths, options, alone_);
  } catch (const InputError&) {
    // The signal may also have ended the program that fed the pipe, in the middle of a row.
    if (stop_signalled()) throw ReadStopped();
    throw;
  }
}

const std::string& Job::data_digest(const Dataset& data, int threads) {
  if (data_digest_.empty()) data_digest_ = digest_of(data, start_, processes(), threads);
  return data_digest_;
}

void Job::check_same_data(const Dataset& data) {
  // Checkpoints are written at moments when the processes cannot talk.
  const bool large = data.table.rows() * data.table.schema().row_bytes() > kBytesDigestedLate;
  const bool saved = invocation_.given.contains("output");
  if (everyone_.size() > 1 ? saved || !shares_rows_ : saved && large) {
    const std::vector<std::string> digests = everyone_.all_gather(data_digest(data, invocation_.threads));
    if (std::count(digests.begin(), digests.end(), digests[0]) != everyone_.size()) {
      throw InputError("the processes read different tables; give all of them the same files");
    }
  }
}

RunProgress Job::earlier_progress(const Dataset& data) {
  RunProgress progress;
  if (checkpoints_) progress = checkpoints_->resume([this, &data] { return data_digest(data, 1); });
  return {gather_values(everyone_, progress.models)[0], first_text(everyone_, std::move(progress.search))};
}

void Job::add_hooks(SearchHooks& hooks) {
  if (checkpoints_) hooks.checkpoint = [this](const SearchState& state) { checkpoints_->keep(state); };
  hooks.stop_requested = [this] {
    const bool stop = stop_signalled();
    // The checkpoint comes first, in case the job is killed before the best result so far is written.
    if (checkpoints_ && stop) checkpoints_->write();
    if (checkpoints_) checkpoints_->write_if_due();
    return stop;
  };
  if (!shares_rows_) join_team(hooks, everyone_);
}

FitResult Job::fit(const Dataset& data, SearchOptions options, SearchHooks hooks) {
  search_begins();
  // A pipe that a signal cut between two rows looks whole, and must not get a checkpoint.
  if (stop_signalled()) throw ReadStopped();
  start_ = options.start_labels;
  if (group_ != nullptr) read_traffic_ = group_->traffic();
  check_same_data(data);

  const RunProgress earlier = earlier_progress(data);
  const SearchState resumed =
      earlier.search.empty() ? SearchState() : state_from_bytes(earlier.search, data.table.shared_schema());
  add_hooks(hooks);
  if (!earlier.search.empty()) hooks.resume = &resumed;
  OtherFits others;
  for (const std::string& model : earlier.models) others.finished.push_back(model_from_json(model, kCheckpointFile));
  others.on_finished = [this, done = earlier.models.size(), all = options.average](const Model& model) mutable {
    if (checkpoints_) checkpoints_->keep_finished(model_to_json(model));
    print_log(fmt::format("Finished classification {} of {}", ++done, all));
  };
  return fit_and_average(data, std::move(options), processes(), std::move(hooks), std::move(others));
}

void Job::describe_mpi(nlohmann::ordered_json& summary, ProcessGroup::Traffic searched) const {
  nlohmann::ordered_json& mpi = summary["mpi"];
  mpi["way"] = shares_rows_ ? "rows" : "restarts";
  mpi["processes"] = everyone_.size();
  mpi["read_bytes"] = read_traffic_.bytes;
  mpi["search_bytes"] = searched.bytes - read_traffic_.bytes;
  mpi["search_exchanges"] = searched.calls - read_traffic_.calls;
  mpi["largest_sum_bytes"] = searched.largest_sum_bytes;
}

void Job::write_own_labels(OutputFile* labels, const FitRun& run) {
  write_shared_labels(labels, run.data, *run.result, processes());
  double guarded = take_formula_guarded() ? 1 : 0;
  processes().sum({&guarded, 1});
  if (guarded > 0 && is_first()) warn_of_guarded_text();
}

ExitStatus Job::deliver(FitRun& run) {
  const FitResult& result = *run.result;
  RunRecord record;
  const bool interrupted = result.search.stop == StopReason::kInterrupted;
  const bool resumable = interrupted && checkpoints_ && checkpoints_->write();
  if (group_ != nullptr) {
    record.extend_summary = [this, searched = group_->traffic()](auto& summary) { describe_mpi(summary, searched); };
  }
  const bool writes = gather_values(processes(), folder_ != nullptr && !(interrupted && already_finished_))[0];
  if (!is_first()) {
    run.data.table = Table(run.data.table.shared_schema());  // Its memory now holds the lines.
    if (writes) write_own_labels(nullptr, run);
    return ExitStatus::kDone;
  }
  if (processes().size() > 1) {
    record.write_labels = [&](OutputFile& file) { write_own_labels(&file, run); };
  }
  if (writes || !folder_) {
    deliver_results(invocation_, folder_.get(), run, record);
  } else {
    print_log(fmt::format("{} keeps the finished results of this same run.", folder_->path().string()));
  }
  if (!interrupted) {
    if (checkpoints_) checkpoints_->remove();
    return ExitStatus::kDone;
  }
  print_event("stopped", resumable ? "Stopped by a signal. Run the same command again to resume."
                                   : "Stopped by a signal, with no checkpoint to resume from.");
  return ExitStatus::kResumable;
}

ExitStatus run_job(const Invocation& invocation, ExitStatus (*work)(Job& job)) {
  const auto way = invocation.value<std::string>("mpi");
  if (way && way != "rows" && way != "restarts") {
    throw UsageError(fmt::format("--mpi takes rows or restarts, not '{}'", *way));
  }
  catch_stop_signals();
  const std::unique_ptr<ProcessGroup> group = way ? start_mpi() : nullptr;
  ExitStatus status = ExitStatus::kDone;
  const auto run = [&] {
    Job job(invocation, group.get());
    with_threads(job.invocation().threads, [&] { status = work(job); });
  };
  if (group && group->rank() > 0) set_quiet(true);
  try {
    group ? run_together(*group, run) : run();
  } catch (const ReadStopped&) {
    print_event("stopped", "Stopped by a signal while reading the table. Run the same command again to go on.");
    status = ExitStatus::kResumable;
  } catch (...) {
    if (!group || group->rank() == 0) throw;
  }
  return group && group->rank() > 0 ? ExitStatus::kDone : status;
}

}  // namespace sortal
