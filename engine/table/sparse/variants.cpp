#include "engine/table/sparse/variants.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>

#include "engine/system/module.h"
#include "engine/table/limits.h"
#include "engine/table/read_options.h"
#include "engine/table/sparse/alignment.h"
#include "engine/table/sparse/line_reader.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

// bgzip ends its blocks with whole records, so only the empty block at the end shows that none are lost.
void require_last_block(const std::string& path) {
  constexpr size_t kEmptyBlockBytes = 28;
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) return;
  std::ifstream file(path, std::ios::binary);
  std::string bytes(kEmptyBlockBytes, '\0');
  const auto is_block = [&] {
    return file.read(bytes.data(), kEmptyBlockBytes) && bytes.starts_with("\x1F\x8B\x08\x04") &&
           bytes.substr(12, 2) == "BC";
  };
  if (!is_block()) return;
  file.seekg(-std::ssize(bytes), std::ios::end);
  if (!is_block())
    throw InputError(fmt::format("{} is cut short: it lacks the block with which bgzip ends a file", path));
}

// Makes a site of each record. A genotype is its alleles in any order, and is missing unless all are known.
class GenotypeCoder {
 public:
  GenotypeCoder(Alignment& alignment, std::string file) : alignment_(alignment), file_(std::move(file)) {}

  void add(const VariantRecord& record) {
    std::string name = fmt::format("{}:{}", record.chromosome, record.position);
    const size_t samples = alignment_.row_names.size();
    const size_t copies = record.calls.size() / samples;
    values_.clear();
    known_.clear();
    codes_.resize(samples);
    for (size_t sample = 0; sample < samples; ++sample) {
      const std::span<const int32_t> calls = std::span(record.calls).subspan(sample * copies, copies);
      const auto found =
          std::ranges::find_if(known_, [&](const auto& one) { return std::ranges::equal(one.first, calls); });
      codes_[sample] =
          found != known_.end() ? found->second : known_.emplace_back(calls, code_of(record, calls, name)).second;
    }
    if (name == last_name_) {
      name += ":" + record.alleles.back();
    } else {
      last_name_ = name;
    }
    if (valid_utf8_length(name) < name.size()) fail(name, "is not named in UTF-8 text");
    if (alignment_.sites() == kMaxSites) fail(name, fmt::format("is past the limit of {} sites", kMaxSites));
    alignment_.add_site(std::move(name), values_, codes_);
  }

 private:
  [[noreturn]] void fail(const std::string& site, const std::string& problem) const {
    throw InputError(fmt::format("{}: the site {} {}", file_, shown(site), problem));
  }

  uint8_t code_of(const VariantRecord& record, std::span<const int32_t> calls, const std::string& site) {
    std::vector<std::string> alleles;
    for (const int32_t call : calls) {
      if (call == VariantRecord::kNoMore) break;
      if (call >= std::ssize(record.alleles)) {
        fail(site, fmt::format("has a call of allele {}, which is out of range: its alleles are 0 to {}", call,
                               std::ssize(record.alleles) - 1));
      }
      if (call < 0) return 0;
      std::string& allele = alleles.emplace_back(record.alleles[call]);
      if (!is_ascii(allele) || allele.find(',') != std::string::npos) fail(site, "has an allele that is not valid");
      for (char& c : allele) c = is_ascii_letter(c) ? static_cast<char>(c & ~0x20) : c;
      if (allele.empty() || allele == "*" || allele == "N" || allele == "." || allele == "-") return 0;
    }
    if (alleles.empty()) return 0;
    std::ranges::sort(alleles);
    std::string value;
    for (const std::string& allele : alleles) value += (value.empty() ? "" : "/") + allele;
    const size_t place = std::ranges::find(values_, value) - values_.begin();
    if (place == UINT8_MAX) fail(site, fmt::format("has more than the limit of {} different genotypes", UINT8_MAX));
    if (place == values_.size()) values_.push_back(std::move(value));
    return static_cast<uint8_t>(place + 1);
  }

  Alignment& alignment_;
  std::string file_;
  std::string last_name_;
  std::vector<std::string> values_;
  std::vector<std::pair<std::span<const int32_t>, uint8_t>> known_;
  std::vector<uint8_t> codes_;
};

}  // namespace

void read_variants(const std::string& path, TextSource& source, const ReadOptions& options, Alignment& alignment) {
  const auto read = reinterpret_cast<ReadVariants*>(module_entry("variants"));
  if (read == nullptr) {
    throw InputError(fmt::format(
        "{} is a VCF or BCF file, and this build has no htslib to read it with. Install htslib and build Sortal again "
        "(see docs/building.md), or give the sequences as FASTA",
        source.name()));
  }
  require_last_block(path);
  const auto take_samples = [&](std::vector<std::string> samples) {
    if (samples.empty())
      throw InputError(fmt::format("{} has no samples, so it has no rows to classify", source.name()));
    for (const std::string& sample : samples) {
      if (valid_utf8_length(sample) < sample.size())
        throw InputError(fmt::format("{}: the name of the sample {} is not UTF-8 text", source.name(), shown(sample)));
    }
    if (!alignment.row_names.empty() && samples != alignment.row_names) {
      throw InputError(
          fmt::format("{} has other samples than the file before it. Join them with bcftools merge", source.name()));
    }
    alignment.row_names = std::move(samples);
  };
  GenotypeCoder coder(alignment, source.name());
  const size_t earlier = alignment.sites();
  uint64_t offset = source.head(kUtf8Mark.size()) == kUtf8Mark ? kUtf8Mark.size() : 0;
  read({.name = source.name(),
        .read =
            [&](std::span<char> buffer) {
              const size_t bytes = source.read(offset, buffer);
              offset += bytes;
              return bytes;
            },
        .header = take_samples,
        .record =
            [&](const VariantRecord& record) {
              if (options.stop && options.stop()) throw ReadStopped();
              coder.add(record);
            }});
  if (alignment.sites() == earlier) throw InputError(fmt::format("{} has no site with genotypes (GT)", source.name()));
}

}  // namespace sortal
