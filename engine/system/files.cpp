#include "engine/system/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

namespace sortal {
namespace {

// Follows links to an entry of /proc/PID/fd, if the path leads to one, as /dev/stdout and /dev/fd/3 do.
std::optional<std::filesystem::path> descriptor_entry(std::filesystem::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int link = 0; link < kMostLinks && std::filesystem::is_symlink(path, error); ++link) {
    const std::filesystem::path folder = std::filesystem::canonical("." / path.parent_path(), error);
    if (folder.filename() == "fd" && folder.string().starts_with("/proc/")) return folder / path.filename();
    path = folder / std::filesystem::read_symlink(path, error);
  }
  return {};
}

// Opening one's own descriptor anew would write from the start of its file, over what is there.
int open_descriptor(const std::filesystem::path& entry) {
  const std::string name = entry.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  std::error_code error;
  const bool own = std::filesystem::equivalent(entry.parent_path(), "/proc/self/fd", error);
  return own ? ::fcntl(number, F_DUPFD_CLOEXEC, 0) : ::open(entry.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

// Gives a new file the access of the one that it replaces. What cannot be kept falls on the side of less access.
void inherit_access(int descriptor, const std::filesystem::path& old_path, const struct stat& old) {
  constexpr const char* kAccessList = "system.posix_acl_access";
  constexpr size_t kLongestList = size_t{1} << 16;
  const bool group_kept = ::fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  std::string list(kLongestList, '\0');
  const ssize_t size = ::getxattr(old_path.c_str(), kAccessList, list.data(), list.size());
  if (group_kept && size > 0 && ::fsetxattr(descriptor, kAccessList, list.data(), size, 0) == 0) return;
  ::fremovexattr(descriptor, kAccessList);  // The folder may have handed one down.
  mode_t mode = old.st_mode & 0777;
  // The group's bits were meant for other people, so this group gets no more than everyone has.
  if (!group_kept || size > 0) mode &= 0707 | (mode & 07) << 3;
  ::fchmod(descriptor, mode);
}

std::optional<std::pair<dev_t, ino_t>> plain_file_identity(const std::filesystem::path& path, int standard_stream) {
  struct stat file = {};
  const int status = path == "-" ? ::fstat(standard_stream, &file) : ::stat(path.c_str(), &file);
  if (status != 0 || !S_ISREG(file.st_mode)) return {};
  return std::pair(file.st_dev, file.st_ino);
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path) {
  struct stat old = {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (path == "-" || path == "/dev/stdout") {
    name_ = "standard output";
    descriptor_ = ::dup(STDOUT_FILENO);
  } else if (const auto entry = descriptor_entry(path)) {
    descriptor_ = open_descriptor(*entry);
  } else if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = exists ? std::filesystem::canonical(path) : path;
    for (int attempt = 0; descriptor_ < 0 && (attempt == 0 || errno == EEXIST); ++attempt) {
      temporary_ = target_.parent_path() / fmt::format(".sortal-{}-{}.part", ::getpid(), attempt);
      descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? 0600 : 0666);
    }
    if (exists && descriptor_ >= 0) inherit_access(descriptor_, target_, old);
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
  rename();
  if (!target_.empty()) sync_folder(target_.parent_path());
}

void OutputFile::rename() {
  close();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::fail() const {
  const int cause = errno;
  const std::string message = fmt::format("cannot write {}: {}", name_.string(), std::strerror(cause));
  if (cause == EPIPE) throw BrokenPipe(message);
  throw SystemError(message);
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void sync_folder(const std::filesystem::path& folder) {
  // A folder may be writable and not readable, and some file systems cannot sync one.
  const int descriptor = ::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  const int cause = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  if (cause == EIO || cause == ENOSPC || cause == EDQUOT) {
    throw SystemError(fmt::format("cannot write the folder {}: {}", folder.string(), std::strerror(cause)));
  }
}

void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output) {
  const auto written = plain_file_identity(output, STDOUT_FILENO);
  if (!written || written != plain_file_identity(input, STDIN_FILENO)) return;
  throw UsageError(fmt::format("{} is an input of this command and would be lost; write somewhere else",
                               output == "-" ? "the file on standard output" : output.string()));
}

void remove_temporaries(const std::filesystem::path& folder, int process) {
  const std::string prefix = fmt::format(".sortal-{}-", process);
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with(prefix)) ::unlink(entry.path().c_str());
  }
}

std::string first_bytes(const std::string& path, size_t most) {
  if (std::error_code unknown; path == "-" || !std::filesystem::is_regular_file(path, unknown)) return {};
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  std::string bytes(most, '\0');
  bytes.resize(file ? std::fread(bytes.data(), 1, most, file.get()) : 0);
  return bytes;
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
