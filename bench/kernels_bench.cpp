// Each kernel on each SIMD target beside its scalar twin, on one thread. An item is a (cell, class) pair for the
// kernels that score, and a cell or a number for the rest. A kernel whose answer differs from its twin's is an error.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <map>
#include <optional>

#include "kernels/base/special_functions.h"
#include "kernels/components/gaussian/ellipsoid.h"
#include "kernels/simd/scalar_twins.h"
#include "kernels/simd/simd_target.h"
#include "tests/support/random_tables.h"

namespace sortal {
namespace {

constexpr size_t kColumns = 64;
constexpr size_t kBlockRows = 16384;

struct Size {
  size_t classes;
  size_t values;  // 0 for normal columns.
  size_t rows = 100'000;

  std::string name() const {
    return fmt::format("K:{}/{}/rows:{}", classes, values > 0 ? fmt::format("Q:{}", values) : "real", rows);
  }
};

struct Workload {
  explicit Workload(const Size& size)
      : plain(testing::random_table({.rows = size.rows,
                                     .classes = size.classes,
                                     .values = std::vector<size_t>(size.values > 0 ? kColumns : 0, size.values),
                                     .numbers = std::vector(size.values > 0 ? 0 : kColumns, testing::Numbers::kNormal),
                                     .distinctness = 0.3})),
        table(plain.pack({kBlockRows})),
        rounding(testing::background_of(table).rounding),
        tables(testing::all_by_class(table).tables(count_rows(table, plain.labels, size.classes, rounding),
                                                   Estimate::kLeaveOneOut)) {}

  testing::PlainTable plain;
  Table table;
  Rounding rounding;
  ClassTables tables;
};

// Benchmarks of one size run one after another, so only the last workload is kept.
const Workload& workload_of(const Size& size) {
  static std::string name;
  static std::optional<Workload> workload;
  if (!workload || name != size.name()) workload.emplace(size);
  name = size.name();
  return *workload;
}

// Runs a kernel or its twin, and returns a number that depends on its whole answer.
using Kernel = double (*)(const Workload& work, bool scalar);

template <class Values>
double checksum(const Values& values) {
  // Enough places to expose a wrong answer, and few enough to cost nothing beside the kernel.
  const size_t stride = values.size() / 4096 | 1;
  double sum = 0;
  for (size_t i = 0; i < values.size(); i += stride)
    sum += static_cast<double>(values[i]) * static_cast<double>(1 + i % 11);
  return sum;
}

double run_best_classes(const Workload& work, bool scalar) {
  std::vector<Label> labels(work.table.rows());
  scalar ? twin::best_classes(work.table, work.tables, labels) : best_classes(work.table, work.tables, labels);
  return checksum(labels);
}

double run_label_rows(const Workload& work, bool scalar) {
  if (scalar) return checksum(twin::weigh_rows(work.table, work.tables).fits);
  std::vector<float> fits(work.table.rows());
  label_rows(work.table, work.tables, {.fit = fits});
  return checksum(fits);
}

double run_expect_rows(const Workload& work, bool scalar) {
  const Expectation found =
      scalar ? twin::expect_rows(work.table, work.tables) : expect_rows(work.table, work.tables, work.rounding);
  return checksum(found.statistics.values());
}

double run_propose_moves(const Workload& work, bool scalar) {
  std::vector<Label> labels = work.plain.labels;
  for (const RowMove& move :
       scalar ? twin::propose_moves(work.table, work.tables, labels) : propose_moves(work.table, work.tables, labels)) {
    labels[move.row] = move.to;
  }
  return checksum(labels);
}

double run_count_rows(const Workload& work, bool scalar) {
  const Statistics found = scalar ? twin::count_rows(work.table, work.plain.labels, work.tables.classes)
                                  : count_rows(work.table, work.plain.labels, work.tables.classes, work.rounding);
  return checksum(found.values());
}

double run_encode_numbers(const Workload& work, bool scalar) {
  std::vector<float> linear(work.table.rows());
  std::vector<uint8_t> bins(work.table.rows());
  double sum = 0;
  for (size_t column = 0; column < kColumns; ++column) {
    (scalar ? twin::encode_numbers : encode_numbers)(work.table.schema().columns()[column].scale.value(),
                                                     work.plain.numbers[column],
                                                     {.linear = linear.data(), .bins = bins.data()});
    sum += checksum(linear) + checksum(bins);
  }
  return sum;
}

double run_log_gamma(const Workload& work, bool scalar) {
  const std::vector<double> priors(work.table.rows(), 20);
  std::vector<double> logs(priors.size());
  double sum = 0;
  for (const std::vector<double>& numbers : work.plain.numbers) {
    for (size_t i = 0; scalar && i < logs.size(); ++i) logs[i] = log_gamma(numbers[i] + priors[i]);
    if (!scalar) map_sum(Function::kLogGamma, numbers.data(), priors.data(), logs);
    sum += checksum(logs);
  }
  return sum;
}

double run_squared_lengths(const Workload& work, bool scalar) {
  std::vector<double> matrix(kColumns * kColumns);
  for (size_t i = 0; i < kColumns; ++i) std::fill_n(&matrix[i * kColumns], i + 1, 1 / static_cast<double>(i + 1));
  const Projection projection(matrix, kColumns, true);
  const std::vector<float> centre(kColumns, 0.5F);
  const std::vector<RealFeature>& features = work.table.schema().real();
  double sum = 0;
  for (const Block& block : work.table.blocks()) {
    for (size_t start = 0; start < block.rows(); start += kTileRows) {
      const JointTile& tile = JointTile::of(block, start, std::span(features).first(kColumns));
      const size_t rows = std::min(kTileRows, block.rows() - start);
      float squares[kTileRows];
      if (!scalar) squared_lengths(&projection, tile.cells.data(), centre, rows, squares);
      for (size_t row = 0; row < rows; ++row)
        sum += scalar ? twin::squared_length(matrix, tile.row(row), centre) : squares[row];
    }
  }
  return sum;
}

double run_bell_scores(const Workload& work, bool scalar) {
  constexpr BellTerm kTerm{-1.5F, 3, 100, 0.2F};
  double sum = 0;
  for (const Block& block : work.table.blocks()) {
    for (size_t start = 0; start + kTileRows <= block.rows(); start += kTileRows) {
      float scores[kTileRows] = {};
      for (const RealFeature& feature : std::span(work.table.schema().real()).first(kColumns)) {
        const float* cells = block.cells<float>(feature.offset) + start;
        if (!scalar) add_bell_scores(kTerm, cells, kTileRows, scores);
        for (size_t row = 0; scalar && row < kTileRows; ++row)
          scores[row] += static_cast<float>(twin::bell_score(kTerm, cells[row]));
      }
      sum += checksum(std::span(scores));
    }
  }
  return sum;
}

double run_add_products(const Workload& work, bool scalar) {
  const size_t width = whole_panels(kColumns + 1);
  std::vector<double> rows(kTileRows * width);
  std::vector<const double*> vectors;
  for (size_t row = 0; row < kTileRows; ++row) vectors.push_back(&rows[row * width]);
  const std::vector<double> weights(kTileRows, 1);
  std::vector<double> sums(products_size(kColumns + 1));
  for (const Block& block : work.table.blocks()) {
    for (size_t start = 0; start + kTileRows <= block.rows(); start += kTileRows) {
      const JointTile& tile = JointTile::of(block, start, std::span(work.table.schema().real()).first(kColumns));
      turn_cells(tile.cells.data(), kColumns, kTieBreaker, rows.data());
      scalar ? twin::add_products(vectors, weights.data(), kColumns + 1, sums.data())
             : add_products(vectors, weights.data(), kColumns + 1, Rounding::grid(1e8), sums.data());
    }
  }
  double trace = 0;
  for (size_t i = 0; i < kColumns; ++i) trace += sums[product_place(i, i)];
  return trace;
}

// One matrix for each hundred rows.
double run_cholesky(const Workload& work, bool scalar) {
  std::vector<double> matrix(kColumns * kColumns, 0.5);
  double sum = 0;
  for (size_t row = 0; row < work.table.rows(); row += 100) {
    for (size_t i = 0; i < kColumns; ++i) matrix[i * (kColumns + 1)] = 2 + static_cast<double>((row + i) % 7);
    const std::vector<double> lower = scalar ? twin::cholesky(matrix, kColumns) : std::vector<double>();
    for (size_t i = 0; i < lower.size(); i += kColumns + 1) sum += 2 * std::log(lower[i]);
    if (!scalar) sum += Cholesky(matrix, kColumns).log_determinant();
  }
  return sum;
}

void time_kernel(benchmark::State& state, Kernel kernel, const Size& size, size_t items, const std::string& target) {
  const bool scalar = target == "scalar";
  const Workload& work = workload_of(size);
  use_simd_target(scalar ? "" : target);
  double answer = 0;
  for ([[maybe_unused]] const auto iteration : state) answer = kernel(work, scalar);
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(items));
  static std::map<std::pair<std::string, Kernel>, double> truths;
  const auto [truth, unknown] = truths.try_emplace({size.name(), kernel}, answer);
  if (unknown && !scalar) truth->second = kernel(work, true);
  // Float rounding may tip a close call between two classes.
  if (!(std::abs(answer - truth->second) <= 1e-3 * std::abs(truth->second))) state.SkipWithError("the twins disagree");
}

void add_kernel(const char* name, Kernel kernel, const Size& size, size_t items_a_cell) {
  std::vector<std::string> targets = simd_targets();
  targets.insert(targets.begin(), "scalar");
  for (const std::string& target : targets) {
    benchmark::RegisterBenchmark(fmt::format("{}/{}/{}", name, size.name(), target).c_str(), time_kernel, kernel, size,
                                 size.rows * kColumns * items_a_cell, target)
        ->Unit(benchmark::kMillisecond);
  }
}

bool add_kernels() {
  add_kernel("best_classes", run_best_classes, {16, 4, 1'000'000}, 16);
  for (const Size& size :
       {Size{2, 4}, Size{16, 2}, Size{16, 4}, Size{16, 16}, Size{64, 4}, Size{200, 4}, Size{16, 0}}) {
    add_kernel("best_classes", run_best_classes, size, size.classes);
    add_kernel("label_rows", run_label_rows, size, size.classes);
    add_kernel("expect_rows", run_expect_rows, size, size.classes);
    add_kernel("propose_moves", run_propose_moves, size, size.classes);
    add_kernel("count_rows", run_count_rows, size, 1);
  }
  add_kernel("encode_numbers", run_encode_numbers, {16, 0}, 1);
  add_kernel("squared_lengths", run_squared_lengths, {16, 0}, 1);
  add_kernel("bell_scores", run_bell_scores, {16, 0}, 1);
  add_kernel("add_products", run_add_products, {16, 0}, 1);
  add_kernel("cholesky", run_cholesky, {16, 0}, 1);
  add_kernel("log_gamma", run_log_gamma, {16, 0}, 1);
  return true;
}

const bool kKernelsAdded = add_kernels();

}  // namespace
}  // namespace sortal
