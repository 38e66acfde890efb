// Decodes VCF and BCF with htslib. It gets the bytes through a pipe, so that they may come from wherever a table's do,
// and so that no name of a file is taken for a URL.
#include <fcntl.h>
#include <fmt/core.h>
#include <htslib/hfile.h>
#include <htslib/hts_log.h>
#include <htslib/vcf.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <thread>

#include "engine/table/sparse/variants.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr size_t kPipedBytes = size_t{1} << 16;
// Files that people write often leave their chromosomes and tags out of the header.
constexpr int kUndeclared = BCF_ERR_CTG_UNDEF | BCF_ERR_TAG_UNDEF;

class PipeFeed {
 public:
  explicit PipeFeed(const VariantStream& stream) {
    if (pipe2(ends_, O_CLOEXEC) != 0) throw SystemError(fmt::format("cannot open a pipe to read {}", stream.name));
    writer_ = std::thread([this, &stream] {
      try {
        feed(stream);
      } catch (...) {
        failure_ = std::current_exception();
      }
      close(ends_[1]);
    });
  }
  PipeFeed(const PipeFeed&) = delete;
  ~PipeFeed() {
    stop();
    close(ends_[0]);
  }

  int new_descriptor() const { return fcntl(ends_[0], F_DUPFD_CLOEXEC, 0); }
  // Throws what reading the bytes threw. Otherwise returns the last of them.
  char finish() {
    stop();
    if (failure_) std::rethrow_exception(failure_);
    return last_;
  }

 private:
  void feed(const VariantStream& stream) {
    std::vector<char> buffer(kPipedBytes);
    while (const size_t bytes = stopped_ ? 0 : stream.read(buffer)) {
      last_ = buffer[bytes - 1];
      for (size_t done = 0; done < bytes;) {
        const ssize_t written = write(ends_[1], buffer.data() + done, bytes - done);
        if (written < 0 && errno != EINTR)
          throw SystemError(fmt::format("cannot pass on the bytes of {}", stream.name));
        done += std::max<ssize_t>(written, 0);
      }
    }
  }

  // Empties the pipe, for the writer may be waiting on it.
  void stop() {
    if (stopped_.exchange(true)) return;
    std::vector<char> buffer(kPipedBytes);
    for (ssize_t bytes = 1; bytes > 0 || (bytes < 0 && errno == EINTR);)
      bytes = read(ends_[0], buffer.data(), buffer.size());
    writer_.join();
  }

  int ends_[2] = {};
  std::thread writer_;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr failure_;
  char last_ = 0;
};

class VariantFile {
 public:
  explicit VariantFile(const VariantStream& stream) : stream_(stream), feed_(stream) {}
  VariantFile(const VariantFile&) = delete;
  ~VariantFile() { std::free(genotypes_); }

  void read() {
    hFILE* bytes = hdopen(feed_.new_descriptor(), "r");
    file_.reset(bytes == nullptr ? nullptr : hts_hopen(bytes, "-", "r"));
    if (!file_ && bytes != nullptr) hclose_abruptly(bytes);
    if (file_) header_.reset(bcf_hdr_read(file_.get()));
    if (!header_) fail(stream_.name + ": the header is damaged or cut short, or names a sample twice");
    stream_.header({header_->samples, header_->samples + bcf_hdr_nsamples(header_.get())});
    int status = 0;
    while ((status = bcf_read(file_.get(), header_.get(), line_.get())) == 0) {
      ++records_;
      if ((line_->errcode & ~kUndeclared) != 0 || line_->n_sample != bcf_hdr_nsamples(header_.get()) ||
          bcf_unpack(line_.get(), BCF_UN_STR) != 0)
        fail_at(records_);
      pass_on();
    }
    if (status != -1 || (line_->errcode & ~kUndeclared) != 0) fail_at(records_ + 1);
    if (feed_.finish() != '\n' && is_text())
      fail(stream_.name + ": the last line has no end, so the file is cut short");
  }

 private:
  bool is_text() const { return hts_get_format(file_.get())->format == vcf; }
  std::string place(size_t record) const {
    return is_text() ? fmt::format("{}, line {}", stream_.name, file_->lineno)
                     : fmt::format("{}, record {}", stream_.name, record);
  }
  // A fault in the compression explains more than what follows from it.
  [[noreturn]] void fail(const std::string& message) {
    feed_.finish();
    throw InputError(message);
  }
  [[noreturn]] void fail_at(size_t record) {
    fail(fmt::format("{}: the record is damaged or cut short. It needs a valid genotype for each of the {} samples",
                     place(record), bcf_hdr_nsamples(header_.get())));
  }

  void pass_on() {
    const int count = bcf_get_genotypes(header_.get(), line_.get(), &genotypes_, &capacity_);
    if (count <= 0 || line_->n_allele == 0) return;
    record_.chromosome = bcf_seqname_safe(header_.get(), line_.get());
    record_.position = line_->pos + 1;
    record_.alleles.assign(line_->d.allele, line_->d.allele + line_->n_allele);
    record_.calls.resize(count);
    for (int i = 0; i < count; ++i) {
      const int32_t call = genotypes_[i];
      record_.calls[i] = call == bcf_int32_vector_end ? VariantRecord::kNoMore
                         : call < 2                   ? VariantRecord::kMissing
                                                      : bcf_gt_allele(call);
    }
    stream_.record(record_);
  }

  const VariantStream& stream_;
  PipeFeed feed_;
  std::unique_ptr<htsFile, int (*)(htsFile*)> file_{nullptr, hts_close};
  std::unique_ptr<bcf_hdr_t, void (*)(bcf_hdr_t*)> header_{nullptr, bcf_hdr_destroy};
  std::unique_ptr<bcf1_t, void (*)(bcf1_t*)> line_{bcf_init(), bcf_destroy};
  int32_t* genotypes_ = nullptr;
  int capacity_ = 0;
  size_t records_ = 0;
  VariantRecord record_;
};

}  // namespace
}  // namespace sortal

extern "C" sortal::ReadVariants sortal_variants_entry;

void sortal_variants_entry(const sortal::VariantStream& stream) {
  hts_set_log_level(HTS_LOG_OFF);
  sortal::VariantFile(stream).read();
}
