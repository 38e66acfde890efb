#include "engine/table/text/decompression.h"

#include <bzlib.h>
#include <fmt/core.h>
#include <lz4frame.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <new>
#include <vector>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

enum class Inflation : uint8_t { kGoesOn, kMemberEnded, kDamaged };

// Decodes one member of a file. A step takes what it uses off the front of both spans.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  virtual ~Codec() = default;
  virtual Inflation step(std::span<char>& in, std::span<char>& out) = 0;

 protected:
  // zlib, libbz2 and liblzma name the fields of their streams alike.
  template <class Stream, class Run>
  static Inflation step_stream(Stream& stream, std::span<char>& in, std::span<char>& out, Run run, int ok, int end) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(in.data());
    stream.avail_in = in.size();
    stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
    stream.avail_out = out.size();
    const int status = run();
    in = in.last(stream.avail_in);
    out = out.last(stream.avail_out);
    return status == ok ? Inflation::kGoesOn : status == end ? Inflation::kMemberEnded : Inflation::kDamaged;
  }
};

class GzipCodec final : public Codec {
 public:
  GzipCodec() {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
  }
  ~GzipCodec() override { inflateEnd(&stream_); }
  Inflation step(std::span<char>& in, std::span<char>& out) override {
    const auto run = [&] { return inflate(&stream_, Z_NO_FLUSH); };
    return step_stream(stream_, in, out, run, Z_OK, Z_STREAM_END);
  }

 private:
  z_stream stream_{};
};

class Bzip2Codec final : public Codec {
 public:
  Bzip2Codec() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2Codec() override { BZ2_bzDecompressEnd(&stream_); }
  Inflation step(std::span<char>& in, std::span<char>& out) override {
    const auto run = [&] { return BZ2_bzDecompress(&stream_); };
    return step_stream(stream_, in, out, run, BZ_OK, BZ_STREAM_END);
  }

 private:
  bz_stream stream_{};
};

class XzCodec final : public Codec {
 public:
  XzCodec() {
    if (lzma_stream_decoder(&stream_, UINT64_MAX, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~XzCodec() override { lzma_end(&stream_); }
  Inflation step(std::span<char>& in, std::span<char>& out) override {
    const auto run = [&] { return lzma_code(&stream_, LZMA_RUN); };
    return step_stream(stream_, in, out, run, LZMA_OK, LZMA_STREAM_END);
  }

 private:
  lzma_stream stream_{};
};

class ZstdCodec final : public Codec {
 public:
  ZstdCodec() : stream_(ZSTD_createDStream()) {
    if (stream_ == nullptr) throw std::bad_alloc();
  }
  ~ZstdCodec() override { ZSTD_freeDStream(stream_); }
  Inflation step(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(stream_, &to, &from);
    if (ZSTD_isError(status) != 0) return Inflation::kDamaged;
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return status == 0 ? Inflation::kMemberEnded : Inflation::kGoesOn;
  }

 private:
  ZSTD_DStream* stream_;
};

class Lz4Codec final : public Codec {
 public:
  Lz4Codec() {
    if (LZ4F_isError(LZ4F_createDecompressionContext(&context_, LZ4F_VERSION)) != 0) throw std::bad_alloc();
  }
  ~Lz4Codec() override { LZ4F_freeDecompressionContext(context_); }
  Inflation step(std::span<char>& in, std::span<char>& out) override {
    size_t used = in.size();
    size_t made = out.size();
    const size_t status = LZ4F_decompress(context_, out.data(), &made, in.data(), &used, nullptr);
    if (LZ4F_isError(status) != 0) return Inflation::kDamaged;
    in = in.subspan(used);
    out = out.subspan(made);
    return status == 0 ? Inflation::kMemberEnded : Inflation::kGoesOn;
  }

 private:
  LZ4F_dctx* context_ = nullptr;
};

template <class MemberCodec>
class Decompressed final : public ByteStream {
 public:
  Decompressed(std::unique_ptr<ByteStream> input, std::string name, const char* format)
      : input_(std::move(input)), name_(std::move(name)), format_(format) {}

 private:
  size_t produce(std::span<char> buffer) override {
    buffer = buffer.first(std::min(buffer.size(), size_t{1} << 30));  // zlib counts in 32 bits.
    std::span<char> out = buffer;
    while (out.size() == buffer.size()) {
      if (in_.empty()) in_ = std::span(bytes_).first(input_->read(bytes_));
      const bool input_ended = in_.empty();
      if (!member_) {
        if (input_ended) return 0;
        while (!in_.empty() && in_.front() == '\0') in_ = in_.subspan(1);  // Tapes and xz pad with zeros.
        if (in_.empty()) continue;
        member_ = std::make_unique<MemberCodec>();
      }
      const Inflation state = member_->step(in_, out);
      if (state == Inflation::kMemberEnded) {
        member_.reset();
      } else if (state == Inflation::kDamaged || (input_ended && out.size() == buffer.size())) {
        throw InputError(fmt::format("cannot read {}: its {} data is {}. Copy or compress the file again", name_,
                                     format_, input_ended ? "cut short" : "damaged"));
      }
    }
    return buffer.size() - out.size();
  }

  std::unique_ptr<ByteStream> input_;
  std::string name_;
  const char* format_;
  std::vector<char> bytes_ = std::vector<char>(kStreamBufferBytes);
  std::span<char> in_;
  std::unique_ptr<Codec> member_;
};

template <class MemberCodec>
bool decompress_as(std::unique_ptr<ByteStream>& stream, const std::string& name, const char* format) {
  stream = std::make_unique<Decompressed<MemberCodec>>(std::move(stream), name, format);
  return true;
}

}  // namespace

bool decompress(std::unique_ptr<ByteStream>& stream, const std::string& name) {
  const std::string_view start = stream->peek(10);
  if (start.starts_with("\x1F\x8B")) return decompress_as<GzipCodec>(stream, name, "gzip");
  if (start.starts_with("BZh") && (start.ends_with("1AY&SY") || start.ends_with("\x17rE8P\x90"))) {
    return decompress_as<Bzip2Codec>(stream, name, "bzip2");
  }
  if (start.starts_with("\3757zXZ")) return decompress_as<XzCodec>(stream, name, "xz");
  // The second is a frame to be skipped, with which pzstd begins.
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("P*M\x18")) {
    return decompress_as<ZstdCodec>(stream, name, "zstd");
  }
  return start.starts_with("\x04\x22\x4D\x18") && decompress_as<Lz4Codec>(stream, name, "lz4");
}

}  // namespace sortal
