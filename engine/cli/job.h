// A fit as a batch job: it answers signals, resumes from checkpoints, and may be spread over MPI processes.
#pragma once

#include <memory>
#include <optional>

#include "engine/batch/process_group.h"
#include "engine/cli/checkpoints.h"
#include "engine/cli/result_options.h"

namespace sortal {

// --mpi and --checkpoint-every.
void add_job_options(po::options_description& options);

// Every process makes these calls, in this order. The first process alone holds the folder, and speaks.
class Job : public FitHost {
 public:
  // `group` is null without MPI.
  Job(Invocation invocation, ProcessGroup* group);

  // With this process's share of the threads.
  const Invocation& invocation() const { return invocation_; }
  Collective& processes() override { return shares_rows_ ? everyone_ : alone_; }

  void open_folder(const RunInputs& inputs);
  Dataset read(const Input& input, const ReadOptions& options) override;
  FitResult fit(const Dataset& data, SearchOptions options, SearchHooks hooks) override;
  // May free the data's table.
  ExitStatus deliver(FitRun& run);

 private:
  bool is_first() const { return everyone_.rank() == 0; }
  void claim_folder(const std::string& path, const RunInputs& inputs);
  Dataset read_files(const std::vector<std::string>& paths, const ReadOptions& options);
  void check_same_data(const Dataset& data);
  // The same in every process.
  RunProgress earlier_progress(const Dataset& data);
  void add_hooks(SearchHooks& hooks);
  const std::string& data_digest(const Dataset& data, int threads);
  void write_own_labels(OutputFile* labels, const FitRun& run);
  void describe_mpi(nlohmann::ordered_json& summary, ProcessGroup::Traffic searched) const;

  Invocation invocation_;
  ProcessGroup* group_;
  Collective& everyone_;
  bool shares_rows_;

  std::unique_ptr<ResultFolder> folder_;
  bool already_finished_ = false;  // The folder holds the results of this same run, from an earlier time.
  std::optional<Checkpoints> checkpoints_;
  std::vector<Label> start_;
  std::string data_digest_;
  ProcessGroup::Traffic read_traffic_;
};

// Starts MPI if the command line asks for it. The first process alone reports an error or ends with a status above 0,
// because a launcher kills all the others as soon as one does.
ExitStatus run_job(const Invocation& invocation, ExitStatus (*work)(Job& job));

}  // namespace sortal
