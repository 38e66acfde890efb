// The folder that takes a run's results: all of its files or none, and never over another run's by accident.
#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "engine/system/files.h"
#include "engine/system/run_lock.h"

namespace sortal {

inline constexpr const char* kSummaryFile = "summary.json";

// The files that a run reads.
struct RunInputs {
  std::vector<std::string> tables = {};  // Never replaced.
  // A model or labels to go on from. One may be replaced if it is an earlier result in this same folder.
  std::vector<std::string> starts = {};
};

class ResultFolder {
 public:
  // Creates and locks the folder, so construct it before the work starts. `run` is a fingerprint of the data and
  // options; an empty one matches nothing. Results of another run throw UsageError, unless `overwrite` is set.
  // So does an input that the results would replace.
  ResultFolder(std::filesystem::path path, std::string run, bool overwrite, RunInputs inputs);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  // Without a commit, leaves everything as it was found.
  ~ResultFolder();

  const std::filesystem::path& path() const { return path_; }
  const std::string& run() const { return run_; }
  // Of the files added so far.
  const std::vector<std::string>& names() const { return names_; }

  // Whether an input table is no longer the file that it was when the folder was opened.
  bool tables_changed() const;
  // Throws as add() would.
  void check_free(const std::string& name) const;

  // The file appears at commit(). Add the summary last, with run() as "run" and names() as "files".
  OutputFile& add(const std::string& name);
  // Also removes the files of a replaced run that this one did not write.
  void commit();

 private:
  void claim();
  void spare_inputs(const std::string& name) const;
  void release();

  std::filesystem::path path_;
  std::string run_;
  RunInputs inputs_;
  std::string tables_;  // Their fingerprint at the start.
  bool overwrite_;
  bool same_run_ = false;
  std::optional<RunLock> lock_;
  std::vector<std::filesystem::path> created_;  // The deepest first.
  std::vector<std::string> old_names_;
  std::vector<std::string> names_;
  std::list<OutputFile> files_;
};

// Whether the model at this path, a file or its folder, is among the results of a run that a signal cut short.
bool is_from_interrupted_run(const std::filesystem::path& model);

// Equal for two runs of one version on unchanged files with the same settings. Empty if a path is not a plain file.
std::string run_fingerprint(const std::vector<std::string>& paths, const std::string& settings);

}  // namespace sortal
