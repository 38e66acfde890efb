// The work on a whole table, from an input and a plan to the result. The public functions and the commands both call
// these. The first give the result as values, and the second write it to files.
#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine/analysis/bootstrap.h"
#include "engine/api/fit_options.h"
#include "engine/report/report.h"

namespace sortal {

// Where a fit runs. This class is the case of one process with no checkpoints. A batch job overrides it.
class FitHost {
 public:
  virtual ~FitHost() = default;
  // Those that share out the rows.
  virtual Collective& processes() { return alone_; }
  virtual Dataset read(const Input& input, const ReadOptions& options);
  // The data stays where it is for as long as the FitRun lives.
  virtual FitResult fit(const Dataset& data, SearchOptions options, SearchHooks hooks);

 protected:
  Collective alone_;
};

struct FitRun {
  using Sink = std::function<void(std::string_view)>;

  std::string report_html() const;

  FitPlan plan;
  std::vector<std::string> files = {};  // Empty if the table came from memory.
  Dataset data = {};
  double read_seconds = 0;
  std::shared_ptr<FitResult> result = {};

  // What learning or an update has to say besides the classes.
  std::function<void(nlohmann::ordered_json& summary)> extend_summary = {};
  std::string more_text = {};
  std::vector<ReportSection> more_sections = {};
  std::function<void(const Sink&)> write_changes = {};  // The lines of an update's changes.csv.
};

// In all of these, the plan's options for reading stand in place of the input's.
std::unique_ptr<FitRun> run_fit(const Input& input, FitPlan plan, const Control& control, FitHost& host);
std::unique_ptr<FitRun> run_learn(const Input& input, const Supervision& supervision, FitPlan plan,
                                  const Control& control);
std::unique_ptr<FitRun> run_update(const ClassModel& model, const Input& input, FitPlan plan, const Control& control);

// `noted` is given the notes on the table once it is read, and `finished` each row of the result. If `stop` returns
// true, ReadStopped is thrown.
std::vector<CriteriaRow> run_criteria(const Input& input, const ClassRange& range, FitPlan plan,
                                      const std::function<void(const std::vector<std::string>&)>& noted,
                                      const std::function<void(const CriteriaRow&)>& finished,
                                      const std::function<bool()>& stop = {});

// `reading` has its threads settled. `progress` is told how many resamples are done.
BootstrapResult run_bootstrap(const Model& model, const Input& input, const Resampling& resampling, ReadOptions reading,
                              const std::function<void(size_t)>& progress);

}  // namespace sortal
