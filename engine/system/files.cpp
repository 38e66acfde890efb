#include "engine/system/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "kernels/base/errors.h"

namespace sortal {

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path) {
  struct stat old = {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (path == "-" || path == "/dev/stdout") {
    name_ = "standard output";
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = exists ? std::filesystem::canonical(path) : path;
    // A file that is replaced must not become readable by more people than it was.
    const mode_t mode = exists ? old.st_mode & 0777 : 0666;
    for (int attempt = 0; descriptor_ < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
      temporary_ = target_.parent_path() / fmt::format(".sortal-{}-{}.part", ::getpid(), attempt);
      descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
  }
  if (descriptor_ < 0) fail();
  durable_ = !temporary_.empty();
}

OutputFile::OutputFile(const std::filesystem::path& path, uint64_t offset, uint64_t size)
    : name_(path),
      descriptor_(::open(path.c_str(), O_WRONLY | O_CLOEXEC)),
      durable_(true),
      end_(static_cast<int64_t>(offset)),
      sent_(end_) {
  if (descriptor_ < 0) fail();
  ::lseek(descriptor_, end_, SEEK_SET);
  // Without a lock on its range, an NFS client may write whole pages, and so blank a neighbour's bytes.
  // File systems that refuse the lock do not need it.
  struct flock range = {};
  range.l_type = F_WRLCK;
  range.l_start = end_;
  range.l_len = static_cast<off_t>(size);
  if (size > 0) ::fcntl(descriptor_, F_SETLKW, &range);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written <= 0) continue;
    bytes.remove_prefix(written);
    end_ += written;
  }
  // The disk takes a long file while the rest is made, and close() then has little to wait for.
  constexpr off_t kSentAtOnce = off_t{2} << 20;
  if (const off_t unsent = (end_ - sent_) / kSentAtOnce * kSentAtOnce; unsent > 0 && durable_) {
    ::sync_file_range(descriptor_, sent_, unsent, SYNC_FILE_RANGE_WRITE);
    sent_ += unsent;
  }
}

void OutputFile::close() {
  if (descriptor_ < 0) return;
  if (durable_ && ::fdatasync(descriptor_) != 0) fail();
  const int status = ::close(descriptor_);
  descriptor_ = -1;
  if (status != 0) fail();
}

void OutputFile::commit() {
  close();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const char* cause = std::strerror(errno);
  throw SystemError(fmt::format("cannot write {}: {}", name_.string(), cause));
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code absent;
  if (!std::filesystem::equivalent(input, output, absent)) return;
  throw UsageError(
      fmt::format("{} is an input of this command and would be lost; write to another file", output.string()));
}

void remove_temporaries(const std::filesystem::path& folder, int process) {
  const std::string prefix = fmt::format(".sortal-{}-", process);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(prefix)) ::unlink(entry.path().c_str());
  }
}

std::string read_file(const std::filesystem::path& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes;
  std::error_code no_size;
  if (const uintmax_t size = std::filesystem::file_size(path, no_size); !no_size) bytes.reserve(size);
  char buffer[1 << 16];
  while (const size_t count = file ? std::fread(buffer, 1, sizeof(buffer), file.get()) : 0) bytes.append(buffer, count);
  if (!file || std::ferror(file.get()) != 0) {
    const char* cause = std::strerror(errno);
    throw InputError(fmt::format("cannot read {}: {}", path.string(), cause));
  }
  return bytes;
}

}  // namespace sortal
