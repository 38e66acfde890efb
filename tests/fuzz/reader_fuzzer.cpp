// libFuzzer target: any bytes give a table or an input error, and the same one however they are cut into chunks.
// scripts/fuzz builds and runs it.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "engine/table/batch_reader.h"
#include "engine/table/staging/row_source.h"
#include "kernels/base/errors.h"
#include "tests/table/dataset_text.h"

namespace sortal {
namespace {

ReadOptions options_from(uint8_t bits) {
  ReadOptions options;
  if ((bits & 3) == 1) options.format.header = false;
  if ((bits & 3) == 2) options.format.header = true;
  if ((bits & 12) == 4) options.format.encoding = "windows-1252";
  if ((bits & 12) == 8) options.weights = "1";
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
  const BatchSummary summary = BatchReader(data.columns, data.table.shared_schema()).read({path}, options, handler);
  if (!summary.unseen.empty() || rows != testing::row_texts(data.table)) std::abort();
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

// The first byte chooses the options, and the second the size of a chunk.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  if (size < 2) return 0;
  static const int descriptor = memfd_create("table", 0);
  if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes + 2, size - 2, 0) < 0) std::abort();
  const std::string path = fmt::format("/proc/self/fd/{}", descriptor);
  const sortal::ReadOptions options = sortal::options_from(bytes[0]);
  if (sortal::outcome(path, options, 0) != sortal::outcome(path, options, 1 + bytes[1])) std::abort();
  return 0;
}
