#include "engine/output/result_folder.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/model/names.h"
#include "engine/system/version.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

namespace fs = std::filesystem;

ResultFolder::ResultFolder(fs::path path, std::string run, bool overwrite, RunInputs inputs)
    : path_(std::move(path)),
      run_(std::move(run)),
      inputs_(std::move(inputs)),
      tables_(run_fingerprint(inputs_.tables, "")),
      overwrite_(overwrite) {
  if (path_.empty() || path_ == "-" || (fs::exists(path_) && !fs::is_directory(path_))) {
    throw UsageError(fmt::format("the results go in a folder, and '{}' is not one", path_.string()));
  }
  try {
    claim();
  } catch (...) {
    release();
    throw;
  }
}

ResultFolder::~ResultFolder() { release(); }

void ResultFolder::claim() {
  for (fs::path folder = path_; !folder.empty() && !fs::exists(folder); folder = folder.parent_path()) {
    created_.push_back(folder);
  }
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error && ::access(path_.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw SystemError(fmt::format("cannot write in the folder {}: {}", path_.string(), error.message()));

  // If the lock is refused, the folder is the other run's to remove.
  std::vector<fs::path> created = std::exchange(created_, {});
  lock_.emplace(path_);
  created_ = std::move(created);

  if (fs::is_regular_file(path_ / kSummaryFile)) {
    const auto old = nlohmann::ordered_json::parse(read_file(path_ / kSummaryFile), nullptr, false);
    if (old.contains("run") && old.contains("files")) {
      same_run_ = !run_.empty() && old["run"] == run_;
      for (const auto& name : old["files"]) {
        if (name.is_string() && !fs::path(name.get<std::string>()).has_parent_path()) old_names_.push_back(name);
      }
    }
  }
  for (const std::string& name : old_names_) spare_inputs(name);
  for (const char* name : {kSummaryFile, "labels.csv", "model.json", "profiles.csv", "report.html"}) check_free(name);
}

void ResultFolder::spare_inputs(const std::string& name) const {
  for (const std::string& table : inputs_.tables) refuse_overwriting(table, path_ / name);
  if (std::find(old_names_.begin(), old_names_.end(), name) != old_names_.end()) return;
  for (const std::string& start : inputs_.starts) refuse_overwriting(start, path_ / name);
}

void ResultFolder::check_free(const std::string& name) const {
  spare_inputs(name);
  const bool own = same_run_ && std::find(old_names_.begin(), old_names_.end(), name) != old_names_.end();
  if (overwrite_ || own || !fs::exists(path_ / name)) return;
  throw UsageError(fmt::format("{} is from a different run; choose another folder, or add {} to replace it",
                               (path_ / name).string(), spelled("overwrite")));
}

bool ResultFolder::tables_changed() const { return run_fingerprint(inputs_.tables, "") != tables_; }

OutputFile& ResultFolder::add(const std::string& name) {
  check_free(name);
  OutputFile& file = files_.emplace_back(path_ / name);
  names_.push_back(name);
  return file;
}

void ResultFolder::commit() {
  for (OutputFile& file : files_) file.close();
  // The summary goes first and comes back last, so that it never stands beside the files of another run.
  std::error_code ignored;
  if (!same_run_ && fs::is_regular_file(path_ / kSummaryFile) && fs::remove(path_ / kSummaryFile, ignored)) {
    sync_folder(path_);
  }
  for (const std::string& name : old_names_) {
    const bool rewritten = std::find(names_.begin(), names_.end(), name) != names_.end();
    if ((overwrite_ || same_run_) && !rewritten && fs::is_regular_file(path_ / name)) fs::remove(path_ / name, ignored);
  }
  for (OutputFile& file : files_) {
    if (&file != &files_.back()) file.rename();
  }
  sync_folder(path_);
  files_.back().commit();
  for (const fs::path& folder : created_) sync_folder(folder.parent_path());
  created_.clear();
}

void ResultFolder::release() {
  files_.clear();
  lock_.reset();
  for (const fs::path& folder : created_) ::rmdir(folder.c_str());
}

bool is_from_interrupted_run(const fs::path& model) {
  std::error_code error;
  const fs::path file = fs::canonical(fs::is_directory(model, error) ? model / "model.json" : model, error);
  const fs::path beside = file.parent_path() / kSummaryFile;
  if (file.filename() != "model.json" || !fs::is_regular_file(beside, error)) return false;
  if (::access(beside.c_str(), R_OK) != 0) return false;
  const std::string text = read_file(beside);
  // Parsing the summary of many classes would take as long as loading the model.
  if (text.find(name_of(StopReason::kInterrupted)) == std::string::npos) return false;
  const auto summary = nlohmann::ordered_json::parse(text, nullptr, false);
  return summary.contains("stop_reason") && summary["stop_reason"] == name_of(StopReason::kInterrupted);
}

std::string run_fingerprint(const std::vector<std::string>& paths, const std::string& settings) {
  std::string identity = fmt::format("{}\n{}\n", version(), settings);
  for (const std::string& path : paths) {
    std::error_code error;
    if (path == "-" || !fs::is_regular_file(path, error)) return "";
    identity += fmt::format("{}\n{} {}\n", fs::canonical(path).string(), fs::file_size(path),
                            fs::last_write_time(path).time_since_epoch().count());
  }
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> hash;
  hash.process_bytes(identity.data(), identity.size());
  return fmt::format("{:016x}", hash.checksum());
}

}  // namespace sortal
