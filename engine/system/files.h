// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sortal {

// Writes under a temporary name, which commit() renames and the destructor removes. Failures throw SystemError.
// The path "-" is standard output; it, a pipe and a device are written directly.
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

// Throws UsageError if writing `output` would replace the file `input`.
void refuse_overwriting(const std::filesystem::path& input, const std::filesystem::path& output);

// Removes what the OutputFiles of a process that was killed have left in the folder.
void remove_temporaries(const std::filesystem::path& folder, int process);

// Throws InputError if the file cannot be read.
std::string read_file(const std::filesystem::path& path);

}  // namespace sortal
