// libFuzzer target: any bytes give a table or an input error, and the same one however they are cut into chunks
// or compressed.
// scripts/fuzz builds and runs it.
#include <sys/mman.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "engine/table/batch_reader.h"
#include "engine/table/staging/row_source.h"
#include "kernels/base/errors.h"
#include "tests/table/dataset_text.h"

namespace sortal {
namespace {

ReadOptions options_from(uint8_t bits, uint8_t more_bits) {
  ReadOptions options;
  options.needs_columns = false;
  if ((more_bits & 3) == 1) options.format.skip_rows = 1;
  if ((more_bits & 3) == 2) options.format.header_rows = 2;
  if ((more_bits & 12) == 4) options.lists = {"1"};
  if ((more_bits & 48) == 16) options.format.separator = ' ';
  if ((bits & 3) == 1) options.format.header = false;
  if ((bits & 3) == 2) options.format.header = true;
  if ((bits & 12) == 4) options.format.encoding = "windows-1252";
  if ((bits & 12) == 8) options.weights = "1";
  options.weight_kind =
      WeightKind::kFrequency;  // Sampling weights are scaled by the whole table, which a stream is not.
  options.all_categorical = (bits & 48) == 16;
  if ((bits & 48) == 32) options.real = {"2"};
  options.missing_as_value = (bits & 64) != 0;
  if ((bits & 128) != 0) options.format.separator = ',';
  return options;
}

// Streaming the rows under their own types must give the cells that were packed.
void check_streaming(const std::string& path, const ReadOptions& options, const Dataset& data) {
  std::vector<std::string> rows;
  BatchHandler handler;
  handler.finish = [&](Batch& batch, std::string&) {
    for (std::string& row : testing::row_texts(batch.table)) rows.push_back(std::move(row));
  };
  handler.rows_are_cases = false;
  const BatchReader reader(data.columns, data.table.shared_schema());
  const BatchSummary summary = reader.read({path}, options, handler);
  // A row of weight 0 has no say in what a mark or a code means.
  const auto alike = [](const std::string& a, const std::string& b) { return a == b || a.starts_with("w0 "); };
  if (!summary.unseen.empty() || !std::ranges::equal(rows, testing::row_texts(data.table), alike)) std::abort();

  // As for `predict`, which keeps the last blank rows, and may take a row for totals that has weight 0.
  handler.rows_are_cases = true;
  try {
    if (reader.read({path}, options, handler).rows < summary.rows) std::abort();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("totals") == std::string_view::npos) std::abort();
  }
}

// The text as gzip, in two members.
std::string gzipped(std::string_view text) {
  std::string members;
  for (const std::string_view part : {text.substr(0, text.size() / 2), text.substr(text.size() / 2)}) {
    z_stream stream{};
    deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY);
    std::string member(deflateBound(&stream, part.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(part.data());
    stream.avail_in = part.size();
    stream.next_out = reinterpret_cast<Bytef*>(member.data());
    stream.avail_out = member.size();
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END) std::abort();
    members += member.substr(0, stream.total_out);
    deflateEnd(&stream);
  }
  return members;
}

std::string path_holding(std::string_view bytes) {
  static const int descriptor = memfd_create("table", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes.data(), bytes.size(), 0) < 0) std::abort();
  return fmt::format("/proc/self/fd/{}", descriptor);
}

// Which of several faults is met first may depend on the chunks, so all refusals are alike here.
std::string outcome(const std::string& path, const ReadOptions& options, size_t chunk_bytes) {
  Collective alone;
  Dataset data;
  try {
    data = read_dataset(*open_files({path}, options.format, alone, chunk_bytes), options, alone);
  } catch (const InputError&) {
    return "refused";
  } catch (const UsageError&) {
    return "refused";
  }
  if (chunk_bytes == 0) check_streaming(path, options, data);
  return testing::columns_text(data) + testing::rows_text(data);
}

}  // namespace
}  // namespace sortal

// The first and third bytes choose the options, and the second the size of a chunk.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (size < 3) return 0;
  const std::string_view text(reinterpret_cast<const char*>(bytes) + 3, size - 3);
  const sortal::ReadOptions options = sortal::options_from(bytes[0], bytes[2]);
  const std::string whole = sortal::outcome(sortal::path_holding(text), options, 0);
  // An archive is read from its directory if it is a file, and from its start if it is compressed.
  const bool compress = bytes[2] >= 192 && text.find('\0') == std::string_view::npos;
  const std::string path = sortal::path_holding(compress ? sortal::gzipped(text) : text);
  if (whole != sortal::outcome(path, options, 1 + bytes[1])) std::abort();
  return 0;
}
