// Keeps a second run out of a folder, even from another machine, and tidies up after a run that was killed.
#pragma once

#include <filesystem>

namespace sortal {

// NFS keeps the lock on a folder to one machine, but passes that on a file to all.
class RunLock {
 public:
  // Throws UsageError if another run holds the folder.
  explicit RunLock(const std::filesystem::path& folder);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  bool lock();
  void take_over();

  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace sortal
