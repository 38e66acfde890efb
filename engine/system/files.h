// Files that appear whole or not at all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "kernels/base/errors.h"

namespace sortal {

// The program at the other end of a pipe has stopped reading.
struct BrokenPipe : SystemError {
  using SystemError::SystemError;
};

// Writes under a temporary name, which commit() renames and the destructor removes. Failures throw SystemError.
// A file that is replaced keeps its owner, group and permissions, as far as this user may give them.
// The path "-" is standard output. It, an open descriptor such as /dev/fd/3, a pipe and a device are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  // These bytes of a file that another process will commit.
  OutputFile(const std::filesystem::path& path, uint64_t offset, uint64_t size);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // Where the bytes are until commit(). Empty if they are written directly.
  const std::filesystem::path& temporary() const { return temporary_; }

  void write(std::string_view bytes);
  // Syncs and closes, so that all of several files are known to be whole before any is committed.
  void close();
  // Closes if need be, and replaces whatever had the file's name.
  void commit();
  // As commit(), but the new name may not outlast a crash until sync_folder() is called.
  void rename();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path name_;  // As given, for messages.
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  int descriptor_ = -1;
  bool durable_ = false;  // Whether the bytes go to a disk, and so are synced.
  int64_t end_ = 0;
  int64_t sent_ = 0;  // On their way to the disk.
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// Makes the names that were added to a folder, or removed from it, outlast a crash.
void sync_folder(const std::filesystem::path& folder);

// Throws UsageError if writing `output` would change the file `input`, under whatever names. "-" is standard input for
// the one and standard output for the other.
void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output);

// Removes what the OutputFiles of a process that was killed have left in the folder.
void remove_temporaries(const std::filesystem::path& folder, int process);

// Throws InputError if the file cannot be read.
std::string read_file(const std::filesystem::path& path);
// Empty unless it is a regular file that can be read, since a look at a pipe would take its first bytes away.
std::string first_bytes(const std::string& path, size_t most);

}  // namespace sortal
