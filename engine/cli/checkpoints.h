// The checkpoints of one run: which to resume from, when to write the next, and what to tell the user.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "engine/batch/checkpoint_file.h"
#include "engine/system/stopwatch.h"
#include "search/state.h"

namespace sortal {

class Checkpoints {
 public:
  // Looks at the folder's checkpoint, if it has one. That of another run throws UsageError, unless `overwrite` is set.
  Checkpoints(const std::filesystem::path& folder, std::string settings, double interval, bool overwrite);

  // Whether there is one with this run's options, which resume() will hold against the data.
  bool found() const { return found_.has_value(); }

  // Returns what to resume from, which may be nothing. The data's digest is asked for only when it is needed.
  RunProgress resume(std::function<std::string()> data_digest);

  // Keeps the state in memory, because a signal may come in the middle of the next round.
  void keep(const SearchState& state);
  // The same for a classification of --average, whose search is then over.
  void keep_finished(std::string model);
  void write_if_due();
  // Writes what is kept, if it is new. Returns whether the file is up to date. A failure is only a warning.
  bool write();
  void remove() const;

 private:
  void refuse(const std::string& reason);

  std::filesystem::path path_;
  std::string settings_;
  double interval_;
  bool overwrite_;
  std::optional<Checkpoint> found_;
  std::function<std::string()> data_digest_;
  std::vector<std::string> finished_;
  std::optional<SearchState> kept_;
  bool tried_ = false;  // To write what is kept.
  bool written_ = false;
  Stopwatch since_write_;
};

}  // namespace sortal
