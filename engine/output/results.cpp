#include "engine/output/results.h"

#include <nlohmann/json.hpp>

#include "engine/model/model_file.h"
#include "engine/output/findings_data.h"
#include "engine/output/labels_csv.h"
#include "engine/output/marks_csv.h"
#include "engine/output/profiles_csv.h"
#include "engine/output/summary_json.h"
#include "engine/system/stopwatch.h"

namespace sortal {

void write_results(ResultFolder& folder, const Dataset& data, const FitResult& result, const RunRecord& record) {
  const Stopwatch watch;
  OutputFile& labels = folder.add("labels.csv");
  labels.write(labels_header(data, result));
  if (record.write_labels) {
    record.write_labels(labels);
  } else {
    write_label_lines(data, result, [&](std::string_view lines) { labels.write(lines); });
  }

  // Waiting for the disk takes no processor, so the other files are made meanwhile.
  OutputFile& model = folder.add("model.json");
  OutputFile& profiles = folder.add("profiles.csv");
  const auto write_profiles_file = [&] {
    write_profiles(result, [&](std::string_view lines) { profiles.write(lines); });
    profiles.close();
  };
  nlohmann::ordered_json summary;
  OutputFile* report = record.report ? &folder.add("report.html") : nullptr;
  const auto write_report = [&] {
    if (report == nullptr) return;
    report->write(record.report());
    report->close();
  };
  const std::function<void()> jobs[] = {write_report, [&] { model.write(model_to_json(result.model)); },
                                        [&] { summary = summary_json(data, result); }, write_profiles_file,
                                        [&] { labels.close(); }};
  parallel_for(std::size(jobs), result.options.threads, [&](size_t job, int /*worker*/) { jobs[job](); });
  model.close();
  for (const auto& [name, text] : findings_csv(result.model, result.findings)) {
    OutputFile& file = folder.add(name);
    file.write(text);
    file.close();
  }
  if (find_matrix_column(result.model.columns) != nullptr) folder.add("marks.csv").write(marks_csv(result.model));
  if (result.averaged) {
    OutputFile& averaged = folder.add("averaged.json");
    averaged.write(model_to_json(*result.averaged));
    averaged.close();
  }

  if (record.extend_summary) record.extend_summary(summary);
  summary["seconds"] = {{"read", record.read_seconds}, {"search", result.search_seconds}, {"write", watch.seconds()}};
  summary["command"] = record.command;
  OutputFile& summary_file = folder.add(kSummaryFile);
  summary["run"] = folder.run();
  summary["files"] = folder.names();
  summary_file.write(json_text(summary));
  folder.commit();
}

}  // namespace sortal
