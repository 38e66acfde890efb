// The screen and the sparse look-ups must give, bit for bit, what the plain fused tables give.
#include <numeric>

#include "kernels/simd/passes.h"
#include "kernels/simd/screen.h"
#include "kernels/simd/simd_target.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

// Two nearly equal classes make close calls. A table in pieces of fewer rows than a tile takes neither shortcut.
void check_against_pieces(const PlainTable& plain, size_t classes, bool whole = false) {
  constexpr size_t kRowsInAPiece = 63;
  const Table table = whole ? plain.pack() : plain.pack({1000, 77});
  const Rounding rounding = background_of(table).rounding;
  Statistics statistics = count_rows(table, plain.labels, classes, rounding);
  Statistics twin = statistics.select(std::vector<Label>{0});
  twin.add(0, statistics.of(1), 0.01);
  statistics.append(twin.of(0));
  Structure structure = all_by_class(table);
  Roles& roles = structure.roles;
  roles[1] = roles[roles.size() / 2] = kBackground;
  const ClassTables tables = structure.tables(statistics, Estimate::kPredictive);

  std::vector<Label> labels(plain.rows());
  std::vector<float> probability(plain.rows());
  Statistics expected(statistics.classes(), statistics.slots());
  for (size_t first = 0; first < plain.rows(); first += kRowsInAPiece) {
    std::vector<size_t> rows(std::min(kRowsInAPiece, plain.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    const Table piece = plain.select(rows).pack();
    label_rows(piece, tables, {std::span(labels).subspan(first), std::span(probability).subspan(first)});
    const Statistics part = expect_rows(piece, tables, rounding).statistics;
    for (size_t k = 0; k < part.classes(); ++k) expected.add(k, part.of(k));
  }
  std::vector<Label> found(plain.rows());
  best_classes(table, tables, found);
  CHECK((found == labels));
  std::vector<float> found_probability(plain.rows());
  label_rows(table, tables, {found, found_probability});
  CHECK((found == labels));
  CHECK((found_probability == probability));
  CHECK((expect_rows(table, tables, rounding).statistics == expected));
}

TEST_CASE("the screen changes no result") {
  const PlainTable plain = random_table(
      {.rows = 4300, .classes = 70, .values = std::vector<size_t>(20, 7), .distinctness = 0.9, .missing = 0.02});
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
    check_against_pieces(plain, 70);
  }
  use_simd_target("");
  const Table table = plain.pack();
  CHECK(
      Screen::of(table, all_by_class(table).tables(background_of(table).total, Estimate::kPredictive), 1).has_value());
}

TEST_CASE("sparse look-ups change no result") {
  PlainTable plain = random_table({.rows = 1100,
                                   .classes = 5,
                                   .values = std::vector<size_t>(160, 3),
                                   .missing = 0.1,
                                   .weights = Weights::kFractional});
  Random random(3);
  for (size_t column = 0; column < plain.codes.size(); ++column) {
    for (uint16_t& code : plain.codes[column]) code = column > 0 && random.uniform() < 0.95 ? column % 4 : code;
  }
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
    check_against_pieces(plain, 5, true);  // One block keeps its look-ups from pass to pass.
    check_against_pieces(plain, 5);
  }
  use_simd_target("");
  CHECK(Fusion(plain.pack(), {}, true, plain.rows(), 32).sparse);
}

}  // namespace
}  // namespace sortal::testing
