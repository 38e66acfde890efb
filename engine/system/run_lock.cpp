#include "engine/system/run_lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "engine/system/files.h"
#include "kernels/base/errors.h"

namespace sortal {

RunLock::RunLock(const std::filesystem::path& folder)
    : path_(folder / ".sortal.lock"), folder_(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  try {
    lock_or_refuse(folder_);
    while (!lock()) ::close(descriptor_);
    take_over();
  } catch (...) {
    close();
    throw;
  }
}

RunLock::~RunLock() {
  ::unlink(path_.c_str());
  close();
}

void RunLock::close() const {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (folder_ >= 0) ::close(folder_);
}

void RunLock::lock_or_refuse(int descriptor) const {
  if (::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  throw UsageError(
      fmt::format("another run is using {}; wait for it, or choose another folder", path_.parent_path().string()));
}

// False if the last holder removed the file between our opening and our locking it.
bool RunLock::lock() {
  descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw SystemError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  lock_or_refuse(descriptor_);
  struct stat held = {};
  struct stat named = {};
  return ::fstat(descriptor_, &held) != 0 || (::stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino);
}

// The file names its holder, so that the next one can find the files that a killed run had half written.
void RunLock::take_over() {
  pid_t holder = 0;
  if (::pread(descriptor_, &holder, sizeof holder, 0) == sizeof holder) remove_temporaries(path_.parent_path(), holder);
  holder = ::getpid();
  // On a full disk this fails, and so will the run, with a better message.
  [[maybe_unused]] const ssize_t written = ::pwrite(descriptor_, &holder, sizeof holder, 0);
}

}  // namespace sortal
