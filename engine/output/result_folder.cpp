#include "engine/output/result_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>

#include "engine/system/version.h"
#include "kernels/base/errors.h"

namespace sortal {

namespace fs = std::filesystem;

ResultFolder::ResultFolder(fs::path path, std::string run, bool overwrite)
    : path_(std::move(path)), run_(std::move(run)) {
  if (path_.empty() || path_ == "-" || (fs::exists(path_) && !fs::is_directory(path_))) {
    throw UsageError(fmt::format("the results go in a folder, and '{}' is not one", path_.string()));
  }
  try {
    claim(overwrite);
  } catch (...) {
    release();
    throw;
  }
}

ResultFolder::~ResultFolder() { release(); }

void ResultFolder::claim(bool overwrite) {
  for (fs::path folder = path_; !folder.empty() && !fs::exists(folder); folder = folder.parent_path()) {
    created_.push_back(folder);
  }
  std::error_code error;
  fs::create_directories(path_, error);
  if (!error && ::access(path_.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw SystemError(fmt::format("cannot write in the folder {}: {}", path_.string(), error.message()));

  // Some network file systems have no locks, which is no reason to refuse them.
  lock_ = ::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (::flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    created_.clear();
    throw UsageError(fmt::format("another run is using {}; wait for it, or choose another folder", path_.string()));
  }

  if (fs::is_regular_file(path_ / kSummaryFile)) {
    const auto old = nlohmann::ordered_json::parse(read_file(path_ / kSummaryFile), nullptr, false);
    if (old.contains("run") && old.contains("files")) {
      same_run_ = !run_.empty() && old["run"] == run_;
      for (const auto& name : old["files"]) {
        if (name.is_string() && !fs::path(name.get<std::string>()).has_parent_path()) old_names_.push_back(name);
      }
    }
  }
  may_replace_ = overwrite || same_run_;
  for (const char* name : {kSummaryFile, "labels.csv", "model.json", "report.html"}) check_free(name);
}

void ResultFolder::check_free(const std::string& name) const {
  if (may_replace_ || !fs::exists(path_ / name)) return;
  throw UsageError(fmt::format("{} is from a different run; choose another folder, or add --overwrite to replace it",
                               (path_ / name).string()));
}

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
  if (!same_run_ && fs::is_regular_file(path_ / kSummaryFile)) fs::remove(path_ / kSummaryFile, ignored);
  for (const std::string& name : old_names_) {
    const bool rewritten = std::find(names_.begin(), names_.end(), name) != names_.end();
    if (may_replace_ && !rewritten && fs::is_regular_file(path_ / name)) fs::remove(path_ / name, ignored);
  }
  for (OutputFile& file : files_) file.commit();
  created_.clear();
}

void ResultFolder::release() {
  files_.clear();
  for (const fs::path& folder : created_) ::rmdir(folder.c_str());
  if (lock_ >= 0) ::close(lock_);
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
