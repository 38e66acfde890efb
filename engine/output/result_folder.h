// The folder that takes a run's results: all of its files or none, and never over another run's by accident.
#pragma once

#include <filesystem>
#include <list>
#include <string>
#include <vector>

#include "engine/system/files.h"

namespace sortal {

inline constexpr const char* kSummaryFile = "summary.json";

class ResultFolder {
 public:
  // Creates and locks the folder, so construct it before the work starts. `run` is a fingerprint of the data and
  // options; an empty one matches nothing. Results of another run throw UsageError, unless `overwrite` is set.
  ResultFolder(std::filesystem::path path, std::string run, bool overwrite);
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  // Without a commit, leaves everything as it was found.
  ~ResultFolder();

  const std::filesystem::path& path() const { return path_; }
  const std::string& run() const { return run_; }
  // Of the files added so far.
  const std::vector<std::string>& names() const { return names_; }

  // The file appears at commit(). Add the summary last, with run() as "run" and names() as "files".
  OutputFile& add(const std::string& name);
  // Also removes the files of a replaced run that this one did not write.
  void commit();

 private:
  void claim(bool overwrite);
  void check_free(const std::string& name) const;
  void release();

  std::filesystem::path path_;
  std::string run_;
  bool may_replace_ = false;
  bool same_run_ = false;
  int lock_ = -1;
  std::vector<std::filesystem::path> created_;  // The deepest first.
  std::vector<std::string> old_names_;
  std::vector<std::string> names_;
  std::list<OutputFile> files_;
};

// Equal for two runs of one version on unchanged files with the same settings. Empty if a path is not a plain file.
std::string run_fingerprint(const std::vector<std::string>& paths, const std::string& settings);

}  // namespace sortal
