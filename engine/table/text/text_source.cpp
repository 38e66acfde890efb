#include "engine/table/text/text_source.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unicode/ucnv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <vector>

#include "engine/system/option_spelling.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr size_t kStreamBufferBytes = size_t{256} << 10;

std::string reason_of(int code) { return std::generic_category().message(code); }

}  // namespace

class TextSource::Descriptor {
 public:
  explicit Descriptor(const std::string& path)
      : number_(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    if (number_ < 0) throw InputError(fmt::format("cannot open {}: {}", path, reason_of(errno)));
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }
  int number() const { return number_; }

 private:
  int number_;
};

// Undoes compression, and takes the one file out of a zip or tar archive.
class TextSource::Unpacker {
 public:
  Unpacker(int descriptor, std::string name) : name_(std::move(name)), archive_(archive_read_new(), archive_read_free) {
    // Only the filters that are built in: libarchive runs other programs for the rest.
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_filter_lz4, archive_read_support_format_zip,
          archive_read_support_format_tar, archive_read_support_format_empty, archive_read_support_format_raw}) {
      support(archive_.get());
    }
    if (archive_read_open_fd(archive_.get(), descriptor, kStreamBufferBytes) < ARCHIVE_WARN) fail();
    ended_ = !next_file();
  }

  bool is_plain() const {
    return archive_filter_count(archive_.get()) == 1 && archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW;
  }

  size_t read(std::span<char> buffer) {
    size_t done = 0;
    while (!ended_ && done < buffer.size()) {
      const la_ssize_t bytes = archive_read_data(archive_.get(), buffer.data() + done, buffer.size() - done);
      if (bytes < 0) fail();
      done += bytes;
      ended_ = bytes == 0;
      if (ended_ && next_file()) {
        throw InputError(fmt::format("{} holds several files. Unpack it, and give the tables by name", name_));
      }
    }
    return done;
  }

 private:
  bool next_file() {
    for (archive_entry* entry = nullptr;;) {
      const int status = archive_read_next_header(archive_.get(), &entry);
      if (status == ARCHIVE_EOF) return false;
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail();
      const char* const given = archive_entry_pathname(entry);
      const std::string path = fmt::format("/{}", given == nullptr ? "" : given);
      if (path == "/[Content_Types].xml" || path == "/mimetype" || path.starts_with("/xl/") ||
          path.starts_with("/_rels/") || path.starts_with("/docProps/")) {
        throw InputError(fmt::format("{} is a spreadsheet file. Save the sheet as CSV, and give that file", name_));
      }
      const bool macos_attributes = path.find("/._") != std::string::npos;
      if (archive_entry_filetype(entry) == AE_IFREG && !macos_attributes) return true;
    }
  }

  [[noreturn]] void fail() const {
    const char* reason = archive_error_string(archive_.get());
    throw InputError(
        fmt::format("cannot read {}: {}", name_, reason == nullptr ? "it is damaged or cut short" : reason));
  }

  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool ended_ = false;
};

class TextSource::Decoder {
 public:
  Decoder(const std::string& encoding, std::string name) : name_(std::move(name)), encoding_(encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status)) {
      throw UsageError(
          fmt::format("{}: '{}' is not known. Examples are windows-1252 and utf-16", spelled("encoding"), encoding));
    }
  }

  size_t read(Unpacker& input, std::span<char> buffer) {
    char* target = buffer.data();
    while (!ended_ && target < buffer.data() + buffer.size()) {
      if (next_ == end_ && !input_ended_) {
        next_ = bytes_.data();
        end_ = next_ + input.read(bytes_);
        input_ended_ = next_ == end_;
      }
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, buffer.data() + buffer.size(), &next_, end_,
                     pivot_.data(), &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(input_ended_), &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status))
        throw InputError(fmt::format("{} is not {} text. Check {}", name_, encoding_, spelled("encoding")));
      ended_ = input_ended_;
    }
    return target - buffer.data();
  }

 private:
  std::string name_;
  std::string encoding_;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::vector<char> bytes_ = std::vector<char>(kStreamBufferBytes);
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_source_ = pivot_.data();
  UChar* pivot_target_ = pivot_.data();
  bool input_ended_ = false;
  bool ended_ = false;
};

TextSource::TextSource(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "standard input" : path), descriptor_(std::make_unique<Descriptor>(path)) {
  const int descriptor = descriptor_->number();
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw SystemError(fmt::format("cannot read {}: {}", name_, reason_of(errno)));
  if (S_ISDIR(status.st_mode)) throw InputError(fmt::format("{} is a folder. Give the files in it", name_));
#ifdef F_SETPIPE_SZ
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);  // Fewer waits. A refusal does no harm.
#endif
  const bool regular = S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0;
  can_reopen_ = regular && path != "-";
  if (ucnv_compareNames(encoding.c_str(), "UTF-8") != 0) decoder_ = std::make_unique<Decoder>(encoding, name_);
  unpacker_ = std::make_unique<Unpacker>(descriptor, name_);
  if (regular && status.st_size > 0 && !decoder_ && unpacker_->is_plain()) {
    size_ = status.st_size;
    unpacker_.reset();
  }
}

TextSource::~TextSource() = default;

std::string_view TextSource::head(size_t bytes) {
  if (const size_t held = head_.size(); held < bytes) {
    head_.resize(bytes);
    const std::span<char> rest(head_.data() + held, bytes - held);
    head_.resize(held + (size_ ? read_plain(held, rest) : pull(rest)));
  }
  return std::string_view(head_).substr(0, bytes);
}

size_t TextSource::read(uint64_t offset, std::span<char> buffer) {
  if (size_) return read_plain(offset, buffer);
  const size_t held = offset < head_.size() ? head_.copy(buffer.data(), buffer.size(), offset) : 0;
  while (pulled_ < offset) {
    if (pull(buffer.first(std::min<uint64_t>(buffer.size(), offset - pulled_))) == 0) return 0;
  }
  return held + pull(buffer.subspan(held));
}

size_t TextSource::pull(std::span<char> buffer) {
  const size_t bytes = decoder_ ? decoder_->read(*unpacker_, buffer) : unpacker_->read(buffer);
  pulled_ += bytes;
  return bytes;
}

size_t TextSource::read_plain(uint64_t offset, std::span<char> buffer) const {
  const uint64_t size = size_.value_or(0);
  const size_t wanted = std::min<uint64_t>(buffer.size(), size - std::min(offset, size));
  for (size_t done = 0; done < wanted;) {
    const ssize_t bytes = pread(descriptor_->number(), buffer.data() + done, wanted - done, offset + done);
    if (bytes == 0) throw SystemError(fmt::format("{} became shorter while it was read", name_));
    if (bytes < 0 && errno != EINTR) throw SystemError(fmt::format("cannot read {}: {}", name_, reason_of(errno)));
    done += std::max<ssize_t>(bytes, 0);
  }
  return wanted;
}

}  // namespace sortal
