// Reads any bytes as a FASTA, Matrix Market or .npz file, or as a long table. They must be refused, or give rows that
// come out the same when they are read again for a model.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "engine/table/sparse/wide_source.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

std::string file_holding(std::string_view bytes) {
  static const int file = memfd_create("sparse", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

void check_rows(const WideInput& input) {
  Collective alone;
  std::vector<std::string> notes;
  const SparseColumn column = input.encode({0, input.rows()}, 0, alone, notes);
  const SparseRows again = input.encode_like(column.info, *column.layout, notes);
  for (size_t row = 0; row < input.rows(); ++row) {
    const SparseRow cells = column.rows[row];
    const auto out_of_order = [](SparseCell a, SparseCell b) { return a.item >= b.item; };
    if (std::ranges::adjacent_find(cells, out_of_order) != cells.end() || hash_of(cells) != hash_of(again[row]) ||
        (!cells.empty() && cells.back().item >= column.layout->items()))
      std::abort();
  }
}

}  // namespace
}  // namespace sortal

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  sortal::ReadOptions options;
  options.matrix.store = sortal::Store::kSparse;
  try {
    sortal::Collective alone;
    const std::string path = sortal::file_holding({reinterpret_cast<const char*>(bytes), size});
    const sortal::WideShare wide = sortal::open_table({path}, options, alone)->wide();
    if (wide.input) sortal::check_rows(*wide.input);
  } catch (const sortal::InputError&) {
    return 0;
  } catch (const sortal::UsageError&) {
    return 0;
  }
  return 0;
}
