#include "engine/table/text/archive_member.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <unistd.h>

#include <clocale>
#include <exception>
#include <utility>
#include <vector>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

using ArchiveHandle = std::unique_ptr<archive, int (*)(archive*)>;

ArchiveHandle new_archive_reader() {
  ArchiveHandle reader(archive_read_new(), archive_read_free);
  // The filter is for the format of `lz4 -l`, which has no checksum and which liblz4's frames leave out.
  for (const auto support : {archive_read_support_filter_lz4, archive_read_support_format_zip,
                             archive_read_support_format_tar, archive_read_support_format_raw}) {
    support(reader.get());
  }
  archive_read_set_format_option(reader.get(), "tar", "read_concatenated_archives", "1");
  return reader;
}

bool starts_an_archive(std::string_view start) {
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06") || start.starts_with("\x02\x21\x4C\x18")) {
    return true;
  }
  // The oldest tar has no signature, only a checksum.
  const ArchiveHandle reader = new_archive_reader();
  archive_entry* entry = nullptr;
  if (archive_read_open_memory(reader.get(), start.data(), start.size()) != ARCHIVE_OK) return false;
  archive_read_next_header(reader.get(), &entry);
  return (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

// What macOS and Windows put beside a user's files.
bool is_desktop_litter(std::string_view path) {
  return path.find("/._") != std::string_view::npos || path.starts_with("/__MACOSX/") || path.ends_with("/.DS_Store") ||
         path.ends_with("/Thumbs.db") || path.ends_with("/desktop.ini");
}

class ArchiveMember final : public ByteStream {
 public:
  ArchiveMember(std::unique_ptr<ByteStream> input, std::optional<int> file, std::string name)
      : input_(std::move(input)), name_(std::move(name)) {
    const int status = file && lseek(*file, 0, SEEK_SET) == 0
                           ? archive_read_open_fd(archive_.get(), *file, kStreamBufferBytes)
                           : archive_read_open(archive_.get(), this, nullptr, feed, nullptr);
    if (status < ARCHIVE_WARN) fail();
    if (!next_file()) throw InputError(fmt::format("{} is an archive that holds no file", name_));
  }

 private:
  static la_ssize_t feed(archive* /*reader*/, void* client, const void** bytes) {
    auto& self = *static_cast<ArchiveMember*>(client);
    try {
      *bytes = self.bytes_.data();
      return static_cast<la_ssize_t>(self.input_->read(self.bytes_));
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  size_t produce(std::span<char> buffer) override {
    const la_ssize_t bytes = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (bytes < 0) fail();
    if (bytes > 0) return bytes;
    if (next_file()) {
      throw InputError(fmt::format("{} holds several files. Unpack it, and give the tables by name", name_));
    }
    // The checksum of a compressed archive comes after its last entry.
    while (input_->read(bytes_) > 0) {
    }
    return 0;
  }

  // libarchive gives names in the thread's locale, and gives none that the locale cannot spell.
  std::optional<std::string> next_path(archive_entry*& entry) {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t before = uselocale(utf8);
    const int status = archive_read_next_header(archive_.get(), &entry);
    const char* const path = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
    uselocale(before);
    if (failure_ || (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF)) fail();
    if (status == ARCHIVE_EOF) return std::nullopt;
    return fmt::format("/{}", path == nullptr ? "" : path);
  }

  bool next_file() {
    archive_entry* entry = nullptr;
    while (const std::optional<std::string> path = next_path(entry)) {
      if (archive_entry_filetype(entry) == AE_IFREG && !is_desktop_litter(*path)) return true;
    }
    return false;
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* reason = archive_error_string(archive_.get());
    throw InputError(
        fmt::format("cannot read {}: {}", name_, reason == nullptr ? "it is damaged or cut short" : reason));
  }

  std::unique_ptr<ByteStream> input_;
  std::string name_;
  std::vector<char> bytes_ = std::vector<char>(kStreamBufferBytes);
  std::exception_ptr failure_;
  ArchiveHandle archive_ = new_archive_reader();
};

}  // namespace

bool unpack(std::unique_ptr<ByteStream>& stream, std::optional<int> file, const std::string& name) {
  constexpr size_t kTarBlock = 512;
  if (!starts_an_archive(stream->peek(kTarBlock))) return false;
  stream = std::make_unique<ArchiveMember>(std::move(stream), file, name);
  return true;
}

}  // namespace sortal
