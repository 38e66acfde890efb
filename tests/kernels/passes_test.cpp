// Each pass against its scalar twin, and the promise that no result depends on how the work is divided.
#include "kernels/simd/passes.h"

#include "kernels/simd/scalar_twins.h"
#include "tests/kernels/checks.h"

namespace sortal::testing {
namespace {

constexpr double kFloatError = 2e-5;
constexpr double kSumError = 1e-3;

std::vector<TableShape> odd_shapes() {
  const std::vector<size_t> narrow = {2, 2, 2, 2, 2, 3, 4, 4, 5, 15, 16, 17};
  std::vector<Numbers> many_numbers;
  for (size_t column = 0; column < 11; ++column) many_numbers.push_back(kEveryKindOfNumber[column % 4]);
  return {
      {.rows = 1, .classes = 1, .values = {2}},
      {.rows = 63, .classes = 1, .values = narrow, .numbers = kEveryKindOfNumber, .missing = 0.2},
      {.rows = 64, .classes = 2, .values = {2}},
      {.rows = 65, .classes = 4, .numbers = kEveryKindOfNumber},
      {.rows = 2500, .classes = 5, .values = narrow},
      {.rows = 300, .classes = 8, .values = narrow, .missing = 0.1, .weights = Weights::kWhole},
      {.rows = 257, .classes = 9, .values = {254, 255, 256, 700, 2}, .missing = 0.1},
      {.rows = 2100, .classes = 16, .values = std::vector<size_t>(21, 4), .distinctness = 0.3},
      {.rows = 333, .classes = 17, .values = narrow, .numbers = many_numbers, .missing = 0.05},
      {.rows = 190, .classes = 33, .values = std::vector<size_t>(150, 2), .distinctness = 0.1},
      // Sparse, then screened with few classes, with many, and with many that overlap too much for the screen.
      {.rows = 200, .classes = 1, .values = std::vector<size_t>(140, 3), .distinctness = 0.97, .missing = 0.01},
      {.rows = 4100, .classes = 6, .values = {2, 2, 3, 4, 4, 5, 15}, .missing = 0.1},
      {.rows = 4200,
       .classes = 65,
       .values = std::vector<size_t>(12, 14),
       .distinctness = 0.95,
       .weights = Weights::kWhole},
      {.rows = 4100, .classes = 50, .values = {2, 3, 4, 4}},
      {.rows = 411,
       .classes = 100,
       .values = {2, 3, 30, 300},
       .numbers = kEveryKindOfNumber,
       .missing = 0.3,
       .weights = Weights::kFractional},
  };
}

// Calls check(counted, tables) for each shape, in ragged blocks.
template <class Check>
void for_each_shape(Estimate estimate, Check check) {
  size_t turn = 0;
  for (const TableShape& shape : odd_shapes()) {
    CAPTURE(shape.rows, shape.classes);
    const Counted counted(shape, {130, 1, 64, 7, 1100});
    check(counted, counted.structure(turn++).tables(counted.statistics, estimate));
  }
}

// How far the chosen classes fall short of the best, which is more than 0 only by rounding.
double worst_choice(const std::vector<Label>& labels, const std::vector<double>& scores) {
  const size_t classes = scores.size() / labels.size();
  std::vector<double> chosen;
  std::vector<double> best;
  for (size_t row = 0; row < labels.size(); ++row) {
    chosen.push_back(labels[row] < classes ? scores[row * classes + labels[row]] : -INFINITY);
    best.push_back(*std::max_element(scores.data() + row * classes, scores.data() + (row + 1) * classes));
  }
  return worst_error(chosen, best);
}

std::vector<Label> after_moves(std::vector<Label> labels, const std::vector<RowMove>& moves) {
  CHECK(std::is_sorted(moves.begin(), moves.end(), [](const RowMove& a, const RowMove& b) { return a.row < b.row; }));
  CHECK(std::all_of(moves.begin(), moves.end(),
                    [&](const RowMove& move) { return move.from == labels[move.row] && move.to != move.from; }));
  for (const RowMove& move : moves) labels[move.row] = move.to;
  return labels;
}

// All that the background and the passes return for a table, as one list.
std::vector<double> every_result(const Table& table, const Counted& counted, const Workers& workers) {
  std::vector<double> all;
  const auto add = [&](const auto& values) { all.insert(all.end(), values.begin(), values.end()); };
  const Background background = background_of(table, workers);
  for (const ColumnBackground& column : background.columns) {
    all.push_back(column.nats);
    add(fixed_nats(column));
  }
  const Statistics statistics =
      count_rows(table, counted.plain.labels, counted.statistics.classes(), background.rounding, workers);
  add(statistics.values());
  const auto tables = [&](Estimate estimate) { return counted.structure(0).tables(statistics, estimate); };
  std::vector<Label> labels(table.rows());
  std::vector<float> probability(table.rows());
  std::vector<float> fit(table.rows());
  const Summing summing(background.rounding);
  const Statistics labelled =
      label_rows(table, tables(Estimate::kPredictive), {labels, probability, fit}, &summing, workers);
  add(labelled.values());
  add(labels);
  add(probability);
  add(fit);
  best_classes(table, tables(Estimate::kPredictive), labels, workers);
  add(labels);
  const Expectation expected =
      expect_rows(table, tables(Estimate::kVariational), background.rounding, {.misfits = 20}, workers);
  add(expected.statistics.values());
  all.insert(all.end(), {expected.entropy, expected.fit});
  for (const Misfit& misfit : expected.misfits) all.push_back(static_cast<double>(misfit.row));
  for (const Share& share : list_memberships(table, tables(Estimate::kPredictive), 0.01F, workers))
    all.push_back(share.share);
  for (const float temperature : {0.0F, 1.5F}) {
    add(after_moves(counted.plain.labels, propose_moves(table, tables(Estimate::kLeaveOneOut), counted.plain.labels,
                                                        {.temperature = temperature, .seed = 5}, workers)));
  }
  return all;
}

}  // namespace

TEST_CASE("count_rows equals its twin") {
  for_each_shape(Estimate::kPredictive, [](const Counted& counted, const ClassTables& tables) {
    const Statistics truth = twin::count_rows(counted.table, counted.plain.labels, tables.classes);
    on_every_target([&] {
      const Rounding& rounding = counted.background.rounding;
      CHECK(worst_error(count_rows(counted.table, counted.plain.labels, tables.classes, rounding).values(),
                        truth.values()) < 1e-8);
      CHECK(worst_error(count_rows(counted.table, {}, 1, rounding).values(), truth.pooled().values()) < 1e-8);
    });
  });
}

TEST_CASE("score_rows and best_classes equal their twins") {
  for (const Estimate estimate : {Estimate::kPredictive, Estimate::kVariational, Estimate::kLikelihood}) {
    for_each_shape(estimate, [](const Counted& counted, const ClassTables& tables) {
      const std::vector<double> truth = twin::score_rows(counted.table, tables);
      std::vector<Label> labels(counted.table.rows());
      twin::best_classes(counted.table, tables, labels);
      CHECK(worst_choice(labels, truth) == 0);
      on_every_target([&] {
        std::vector<float> scores(truth.size());
        score_rows(counted.table, tables, scores);
        CHECK(worst_error(scores, truth) < 50 * kFloatError);
        std::fill(labels.begin(), labels.end(), kMaxClasses);
        best_classes(counted.table, tables, labels);
        CHECK(worst_choice(labels, truth) < kFloatError);
      });
    });
  }
}

TEST_CASE("ties go to the lower class") {
  const Counted counted({.rows = 200, .classes = 1, .values = {2, 3, 4}});
  for (const size_t classes : {2, 9, 70}) {
    const ClassTables tables =
        all_by_class(counted.table)
            .tables(counted.statistics.select(std::vector<Label>(classes)), Estimate::kPredictive);
    on_every_target([&] {
      std::vector<Label> labels(200, 1);
      best_classes(counted.table, tables, labels);
      CHECK(labels == std::vector<Label>(200));
    });
  }
}

TEST_CASE("label_rows equals its twin, with labels chosen or given") {
  for_each_shape(Estimate::kPredictive, [](const Counted& counted, const ClassTables& tables) {
    const Table& table = counted.table;
    const twin::Memberships truth = twin::weigh_rows(table, tables);
    for (const bool keep : {false, true}) {
      on_every_target([&] {
        std::vector<Label> labels = counted.plain.labels;
        std::vector<float> probability(table.rows());
        std::vector<float> fit(table.rows());
        const Summing summing(counted.background.rounding);
        const Statistics statistics = label_rows(table, tables, {labels, probability, fit, keep}, &summing);
        std::vector<double> shares;
        for (size_t row = 0; row < table.rows(); ++row)
          shares.push_back(truth.shares[row * tables.classes + labels[row]]);
        CHECK((keep ? labels == counted.plain.labels : worst_choice(labels, truth.shares) < 1e-4));
        CHECK(worst_error(probability, shares) < 1e-4);
        CHECK(worst_error(fit, truth.fits) < kFloatError);
        CHECK(worst_error(statistics.values(), twin::count_rows(table, labels, tables.classes).values()) < 1e-8);
      });
    }
  });
}

TEST_CASE("list_memberships lists the shares that its twin finds") {
  constexpr float kLeast = 0.001F;
  for_each_shape(Estimate::kPredictive, [&](const Counted& counted, const ClassTables& tables) {
    const twin::Memberships truth = twin::weigh_rows(counted.table, tables);
    on_every_target([&] {
      std::vector<double> shares(truth.shares.size());
      std::vector<size_t> places;
      float least = 1;
      for (const Share& share : list_memberships(counted.table, tables, kLeast)) {
        places.push_back(share.row * tables.classes + share.label);
        shares.at(places.back()) = share.share;
        least = std::min(least, share.share);
      }
      CHECK(std::is_sorted(places.begin(), places.end()));
      CHECK(least >= kLeast);
      // The classes that are too faint to list leave their shares to the others.
      CHECK(worst_error(shares, truth.shares) < 3 * kLeast);
    });
  });
}

TEST_CASE("expect_rows equals its twin, and lists the rows that fit worst") {
  constexpr size_t kMisfits = 10;
  for_each_shape(Estimate::kVariational, [&](const Counted& counted, const ClassTables& tables) {
    const Expectation truth = twin::expect_rows(counted.table, tables);
    const std::vector<double> fits = twin::weigh_rows(counted.table, tables).fits;
    std::vector<double> worst;
    for (size_t row = 0; row < fits.size(); ++row) {
      if (counted.plain.weights.empty() || counted.plain.weights[row] > 0) worst.push_back(fits[row]);
    }
    std::sort(worst.begin(), worst.end());
    worst.resize(std::min(worst.size(), kMisfits));
    on_every_target([&] {
      const Expectation found = expect_rows(counted.table, tables, counted.background.rounding, {.misfits = kMisfits});
      CHECK(worst_error(found.statistics.values(), truth.statistics.values()) < kSumError);
      CHECK(found.entropy == Approx(truth.entropy).epsilon(1e-4).margin(kSumError));
      CHECK(found.fit == Approx(truth.fit).epsilon(1e-5).margin(kSumError));
      std::vector<double> listed;
      for (const Misfit& misfit : found.misfits) listed.push_back(fits.at(misfit.row));
      CHECK(worst_error(listed, worst) < kFloatError);
    });
  });
}

TEST_CASE("sum_by_score equals its twin") {
  const Counted counted(
      {.rows = 150, .classes = 3, .values = {2, 3, 40}, .numbers = {Numbers::kNormal}, .missing = 0.1});
  const ClassTables tables = all_by_class(counted.table).tables(counted.statistics, Estimate::kPredictive);
  // Scores are larger than memberships, so their sums need a coarser grid.
  const Rounding rounding{Rounding::grid(1e6), {Rounding::grid(1e6)}};
  const Statistics truth = twin::sum_by_score(counted.table, tables);
  on_every_target(
      [&] { CHECK(worst_error(sum_by_score(counted.table, tables, rounding).values(), truth.values()) < 1e-4); });
}

TEST_CASE("propose_moves equals its twin, and slack lists the close calls too") {
  for_each_shape(Estimate::kLeaveOneOut, [](const Counted& counted, const ClassTables& tables) {
    const std::vector<Label>& own = counted.plain.labels;
    std::vector<double> truth = twin::score_rows(counted.table, tables, own);
    CHECK(worst_choice(after_moves(own, twin::propose_moves(counted.table, tables, own)), truth) == 0);
    for (const float slack : {0.0F, 2.0F}) {
      for (size_t row = 0; row < own.size(); ++row) truth[row * tables.classes + own[row]] -= slack;
      on_every_target([&] {
        CHECK(worst_choice(after_moves(own, propose_moves(counted.table, tables, own, {.slack = slack})), truth) <
              kFloatError);
      });
    }
  });
}

TEST_CASE("propose_moves draws classes in proportion to their tempered probabilities") {
  constexpr size_t kCopies = 20000;
  constexpr float kTemperature = 2;
  const Counted counted({.rows = 200, .classes = 9, .values = {2, 3, 4, 5}});
  const ClassTables tables = all_by_class(counted.table).tables(counted.statistics, Estimate::kLeaveOneOut);
  const PlainTable copies = counted.plain.select(std::vector<size_t>(kCopies));
  const Table table = copies.pack();
  std::vector<double> odds = twin::score_rows(counted.plain.select({0}).pack(), tables, copies.labels);
  double sum = 0;
  for (double& score : odds) sum += score = std::exp(score / kTemperature);
  for (double& share : odds) share /= sum;
  on_every_target([&] {
    std::vector<double> drawn(tables.classes);
    const std::vector<RowMove> moves =
        propose_moves(table, tables, copies.labels, {.temperature = kTemperature, .seed = 3});
    for (const Label label : after_moves(copies.labels, moves)) drawn[label] += 1.0 / kCopies;
    CHECK(worst_error(drawn, odds) < 0.012);
  });
}

TEST_CASE("results are the same to the bit for any workers and blocks, and on AVX2 and AVX-512") {
  std::vector<TableShape> shapes = odd_shapes();
  shapes.push_back(
      {.rows = 20000, .classes = 6, .values = {2, 3}, .numbers = kEveryKindOfNumber, .weights = Weights::kFractional});
  for (const TableShape& shape : shapes) {
    CAPTURE(shape.rows, shape.classes);
    const Counted counted(shape);
    const std::vector<double> truth = every_result(counted.table, counted, {});
    CHECK(worst_error(every_result(counted.plain.pack({1, 200, 63}), counted, {2}), truth) == 0);
    CHECK(worst_error(every_result(counted.plain.pack({64}), counted, {7}), truth) == 0);
    on_every_target([&] {
      if (simd_target() == "AVX2") CHECK(worst_error(every_result(counted.plain.pack(), counted, {}), truth) == 0);
    });
  }
  release_idle_threads();
}

TEST_CASE("sums are the same to the bit in any order of the rows") {
  const Counted counted({.rows = 900,
                         .classes = 7,
                         .values = {2, 9},
                         .numbers = kEveryKindOfNumber,
                         .missing = 0.1,
                         .weights = Weights::kFractional});
  const PlainTable plain = counted.plain.select(shuffled_rows(900, Random(2)));
  const Table shuffled = plain.pack();
  const Rounding& rounding = counted.background.rounding;
  CHECK(count_rows(shuffled, plain.labels, 7, rounding) == counted.statistics);
  const ClassTables tables = counted.structure(0).tables(counted.statistics, Estimate::kVariational);
  const Expectation first = expect_rows(counted.table, tables, rounding);
  const Expectation second = expect_rows(shuffled, tables, rounding);
  CHECK(first.statistics == second.statistics);
  CHECK(first.entropy == second.entropy);
  CHECK(background_of(shuffled).columns.back().nats == counted.background.columns.back().nats);
}

}  // namespace sortal::testing
