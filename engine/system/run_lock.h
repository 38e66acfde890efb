// Keeps a second run out of a folder, even from another machine, and tidies up after a run that was killed.
#pragma once

#include <filesystem>

namespace sortal {

// It locks a file in the folder, because NFS keeps the lock on a folder to one machine. It locks the folder too, so
// that `flock DIR COMMAND` keeps runs out. A file system without locks is no reason to refuse a run.
class RunLock {
 public:
  // Throws UsageError if another run holds the folder.
  explicit RunLock(const std::filesystem::path& folder);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  void lock_or_refuse(int descriptor) const;
  bool lock();
  void take_over();
  void close() const;

  std::filesystem::path path_;
  int folder_ = -1;
  int descriptor_ = -1;
};

}  // namespace sortal
