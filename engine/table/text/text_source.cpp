#include "engine/table/text/text_source.h"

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

#include "engine/table/text/archive_member.h"
#include "engine/table/text/decompression.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

std::string reason_of(int code) { return std::generic_category().message(code); }

class FileBytes final : public ByteStream {
 public:
  FileBytes(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

 private:
  size_t produce(std::span<char> buffer) override {
    for (;;) {
      if (const ssize_t bytes = ::read(descriptor_, buffer.data(), buffer.size()); bytes >= 0) return bytes;
      if (errno != EINTR) throw SystemError(fmt::format("cannot read {}: {}", name_, reason_of(errno)));
    }
  }

  int descriptor_;
  std::string name_;
};

class DecodedText final : public ByteStream {
 public:
  DecodedText(std::unique_ptr<ByteStream> input, const std::string& encoding, std::string name)
      : input_(std::move(input)), name_(std::move(name)), encoding_(encoding) {
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    ucnv_setToUCallBack(from_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
    if (U_FAILURE(status)) {
      throw UsageError(
          fmt::format("{}: '{}' is not known. Examples are windows-1252 and utf-16", spelled("encoding"), encoding));
    }
  }

 private:
  size_t produce(std::span<char> buffer) override {
    char* target = buffer.data();
    while (!ended_ && target < buffer.data() + buffer.size()) {
      if (next_ == end_ && !input_ended_) {
        next_ = bytes_.data();
        end_ = next_ + input_->read(bytes_);
        input_ended_ = next_ == end_;
      }
      UErrorCode status = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &target, buffer.data() + buffer.size(), &next_, end_,
                     pivot_.data(), &pivot_source_, &pivot_target_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(input_ended_), &status);
      if (status == U_BUFFER_OVERFLOW_ERROR) break;
      if (U_FAILURE(status)) {
        throw InputError(fmt::format("{} is not {} text. Check {}", name_, encoding_, spelled("encoding")));
      }
      ended_ = input_ended_;
    }
    return target - buffer.data();
  }

  std::unique_ptr<ByteStream> input_;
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

// A byte-order mark says what the default does not.
std::string encoding_of(ByteStream& stream, const std::string& given) {
  const std::string_view start = stream.peek(4);
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), nullptr, &status);
  return marked != nullptr && ucnv_compareNames(given.c_str(), "UTF-8") == 0 ? marked : given;
}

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

TextSource::TextSource(const std::string& path, const TextFormat& format)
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
  stream_ = std::make_unique<FileBytes>(descriptor, name_);
  const ByteStream* const plain = stream_.get();
  // A download may be compressed once more on its way.
  if (decompress(stream_, name_)) decompress(stream_, name_);
  sheet_ = open_sheet(stream_, format, name_);
  if (!sheet_ && unpack(stream_, regular && stream_.get() == plain ? std::optional(descriptor) : std::nullopt, name_)) {
    decompress(stream_, name_);
    sheet_ = open_sheet(stream_, format, name_);
  }
  if (sheet_) {
    name_ = sheet_->place;
    return;
  }
  if (!format.sheet.empty()) throw UsageError(fmt::format("{}: {} is not a workbook", spelled("sheet"), name_));
  if (const std::string from = encoding_of(*stream_, format.encoding); ucnv_compareNames(from.c_str(), "UTF-8") != 0) {
    stream_ = std::make_unique<DecodedText>(std::move(stream_), from, name_);
  }
  if (regular && status.st_size > 0 && stream_.get() == plain) size_ = status.st_size;
}

TextSource::TextSource(TextSource&& other) noexcept = default;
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
  const size_t bytes = stream_->read(buffer);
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
