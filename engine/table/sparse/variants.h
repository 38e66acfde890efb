// The genotypes of a VCF or BCF file. The module that decodes them is in engine/variants.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sortal {

struct VariantRecord {
  static constexpr int32_t kMissing = -1;
  static constexpr int32_t kNoMore = -2;  // Fills the calls of a sample with fewer than the others.

  std::string chromosome;
  int64_t position = 0;  // From 1.
  std::vector<std::string> alleles;
  std::vector<int32_t> calls;  // [sample][copy]: places among the alleles.
};

struct VariantStream {
  std::string name;
  // Fills the buffer with the file's next bytes, uncompressed, unless it ends. It is called on another thread.
  std::function<size_t(std::span<char>)> read;
  std::function<void(std::vector<std::string> samples)> header;
  std::function<void(const VariantRecord&)> record;  // Only for those with genotypes.
};

// The module's entry. Throws InputError.
using ReadVariants = void(const VariantStream& stream);

class Alignment;
class TextSource;
struct ReadOptions;

// The file's sites follow those that the alignment has, whose samples must be the same.
void read_variants(const std::string& path, TextSource& source, const ReadOptions& options, Alignment& alignment);

}  // namespace sortal
