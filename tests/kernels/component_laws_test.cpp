// The laws that every registered family of distributions must keep.
#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>

#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/gaussian/shared_gaussian.h"
#include "kernels/components/sparse/item_component.h"
#include "kernels/families.h"
#include "kernels/rows/shards.h"
#include "tests/support/random_tables.h"

namespace sortal::testing {
namespace {

constexpr size_t kLawRows = 900;
constexpr size_t kLawClasses = 3;

// A table of three classes that call for one family.
struct LawCase {
  size_t categorical = 0;
  size_t values = 0;
  size_t numeric = 0;
  double precision = 1;
  // The cell of a column, given the class, the cells before it, and a normal draw that the whole row shares.
  std::function<double(Random&, double k, const std::vector<double>& before, double shared)> draw;
  Choices choices = {};
};

double draw_gamma(Random& random, int shape) {
  double sum = 0;
  for (int i = 0; i < shape; ++i) sum += draw_exponential(random);
  return sum;
}

const std::map<std::string, LawCase>& law_cases() {
  using Before = const std::vector<double>&;
  const auto category = [](Random& random, double k, Before, double) {
    return random.uniform() < 0.6 ? k : static_cast<double>(random.below(3));
  };
  const auto normal = [](Random& random, double k, Before, double) { return 2 * k + draw_normal(random); };
  const auto correlated = [](Random& random, double k, Before before, double shared) {
    return (before.size() % 2 == 0 ? k : -k) + 2 * shared + draw_normal(random);
  };
  const auto dispersed = [](int shape) {
    return [shape](Random& random, double k, Before, double) {
      return draw_poisson(random, std::pow(3, k + 1) * draw_gamma(random, shape));
    };
  };
  static const std::map<std::string, LawCase> cases = {
      {"categorical", {4, 3, 0, 1, category}},
      {"normal", {0, 0, 2, 0.05, normal}},
      {"bins", {0, 0, 2, 0.05, normal}},
      {kCovariance, {0, 0, 3, 0.05, correlated}},
      {kSharedCovariance, {0, 0, 20, 0.05, correlated}},
      {"poisson",
       {0, 0, 2, 1, [](Random& random, double k, Before, double) { return draw_poisson(random, 2 + 3 * k); }}},
      {"geometric", {0, 0, 2, 1, dispersed(1)}},
      {"negative-binomial", {0, 0, 2, 1, dispersed(2)}},
      {"gamma",
       {0, 0, 2, 0.1,
        [](Random& random, double k, Before, double) { return std::pow(3, k + 1) * draw_gamma(random, 3); }}},
      {"student-t",
       {0, 0, 2, 0.05,
        [](Random& random, double k, Before, double) {
          return 3 * k + draw_normal(random) / std::sqrt(draw_gamma(random, 1));
        }}},
      {"multinomial",
       {0, 0, 4, 1,
        [](Random& random, double k, Before before, double shared) {
          return draw_poisson(random, std::exp(shared / 2) * (static_cast<double>(before.size()) == k ? 20 : 8));
        }}},
      {"ordinal",
       {6, 7, 0, 1,
        [](Random& random, double k, Before, double) {
          return std::clamp(std::round(2 + k + 1.3 * draw_normal(random)), 0.0, 6.0);
        }}},
      // Two indicators of three values, and two columns that are free.
      {"derived",
       {4, 2, 0, 1,
        [](Random& random, double k, Before before, double) -> double {
          return (before.size() == 1 && before[0] == 1) || random.uniform() > 0.2 + 0.25 * k ? 0 : 1;
        }}},
      {"networks",
       {4,
        3,
        0,
        1,
        [category](Random& random, double k, Before before, double) {
          return !before.empty() && random.uniform() < 0.6 ? before.back() : category(random, k, before, 0);
        },
        {.dependencies = DependencyKind::kTree}}},
  };
  return cases;
}

PlainTable law_table(const LawCase& law) {
  PlainTable plain;
  std::vector<std::vector<double>> columns(law.categorical + law.numeric);
  Random random(7);
  for (size_t row = 0; row < kLawRows; ++row) {
    plain.labels.push_back(row % kLawClasses);
    const double shared = draw_normal(random);
    std::vector<double> cells;
    cells.reserve(columns.size());
    for (std::vector<double>& column : columns)
      cells.push_back(column.emplace_back(law.draw(random, plain.labels.back(), cells, shared)));
  }
  std::vector<uint32_t> ranks(law.values);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (size_t column = 0; column < law.categorical; ++column) {
    plain.schema->add_categorical(law.values, ranks);
    plain.codes.emplace_back(columns[column].begin(), columns[column].end());
  }
  for (size_t column = law.categorical; column < columns.size(); ++column)
    plain.add_numbers(columns[column], law.precision);
  return plain;
}

// The planted classes under the family's component, which the family itself must offer, with all its columns using it.
struct LawSubject {
  LawSubject(const Family& family, const LawCase& law)
      : plain(law_table(law)),
        table(plain.pack()),
        rows(table, alone, 1),
        structure(first_structure(rows, law.choices)) {
    statistics = rows.count(plain.labels, kLawClasses);
    if (!structure.find(family.name)) adopt_proposal(family, law.choices);
    place = structure.find(family.name).value();
    for (auto code = static_cast<int32_t>(component().codes().size()); code-- > 0;)
      structure.roles[component().codes()[code].column] = static_cast<int32_t>(structure.first_code(place)) + code;
    for (int pass = 0; pass < 3; ++pass) {
      statistics = count(table, plain.labels);
      structure.refit(rows.background(), statistics, Refit::kThorough);
    }
  }

  void adopt_proposal(const Family& family, const Choices& choices) {
    const Costs costs(structure, statistics);
    structure.roles = message_length(rows.background(), structure, costs, {}).roles;
    const CodeLengths lengths(rows.background(), structure, costs);
    std::vector<std::vector<Member>> members(kLawClasses);
    for (uint32_t row = 0; row < kLawRows; ++row) members[plain.labels[row]].push_back({row, 1});
    REQUIRE(family.propose);
    const std::vector<Proposal> proposals = family.propose(
        {rows, choices, structure, statistics, lengths, 0, [&]() -> const auto& { return members;
  }
  , [](double) {}});
REQUIRE(!proposals.empty());
statistics = proposals[0].structure.carry(structure, statistics);
structure = proposals[0].structure;
}  // namespace

const Component& component() const { return *structure.components()[place]; }
Statistics count(const Table& some, std::span<const Label> labels) const {
  return count_rows(some, labels, kLawClasses, structure.summing(statistics, rows.background().rounding));
}
double nats(const Structure& under, const Statistics& classes, double entropy = 0) const {
  const Costs costs(under, classes);
  const CodeLengths lengths(rows.background(), under, costs);
  double sum = under.gate().nats(costs.sizes, Objective::kMixture) + lengths.description - entropy;
  for (const int32_t role : under.roles) sum += role == kBackground ? 0 : lengths.nats[role];
  return sum;
}
// [row][class], without the classes' weights.
std::vector<double> log_probabilities(const Structure& under, const Table& some) const {
  const ClassTables tables = under.tables(statistics, Estimate::kPredictive);
  std::vector<float> scores(some.rows() * kLawClasses);
  score_rows(some, tables, scores);
  const ClassTables weights = Structure(basic_structure(plain.schema))
                                  .tables(basic_structure(plain.schema).widen(statistics), Estimate::kPredictive);
  std::vector<double> common(some.rows());
  under.components()[place]->add_common_parts(under.in_use()[place], some.blocks()[0], common);
  std::vector<double> logs;
  for (size_t at = 0; at < scores.size(); ++at)
    logs.push_back(scores[at] - weights.base[at % kLawClasses] + common[at / kLawClasses]);
  return logs;
}
// A row for each value of the first column, from well below those seen to well above, with all else missing.
Table every_first_value() const {
  const Column& column = plain.schema->columns()[0];
  std::vector<double> numbers;
  std::vector<uint16_t> codes(column.ranks.begin(), column.ranks.end());
  if (column.scale) {
    const NumericRange& range = column.scale->range;
    const auto steps = static_cast<int>((range.high - range.low) / range.precision);
    for (int step = range.low < 0 ? -steps / 4 : 0; step < 2 * steps; ++step)
      numbers.push_back(range.low + step * range.precision);
  }
  Block block(*plain.schema, std::max(numbers.size(), codes.size()));
  for (size_t other = 1; other < plain.schema->columns().size(); ++other) block.clear(other);
  column.scale ? block.set_numbers(0, numbers) : block.set_codes(0, codes);
  Table made(plain.schema);
  made.append(std::move(block));
  return made;
}

PlainTable plain;
Table table;
Collective alone;
Shards rows;
Structure structure;
Statistics statistics;
size_t place = 0;
};  // namespace sortal::testing

void check_sums_add_up(const LawSubject& subject) {
  const Statistics whole = subject.count(subject.table, subject.plain.labels);
  Statistics parts(kLawClasses, whole.slots());
  for (const size_t half : {1, 0}) {
    std::vector<size_t> chosen;
    for (size_t row = kLawRows; row-- > 0;) {
      if (row % 2 == half) chosen.push_back(row);
    }
    const PlainTable some = subject.plain.select(chosen);
    const Statistics own = subject.count(some.pack({70, 129}), some.labels);
    for (size_t k = 0; k < kLawClasses; ++k) parts.add(k, own.of(k));
  }
  CHECK(parts == whole);
}

void check_empty_class_is_free(const LawSubject& subject) {
  for (const double nats : Costs(subject.structure, std::vector<double>(subject.structure.slots())).codes)
    CHECK(nats == Approx(0).margin(1e-6));
}

void check_em_never_lengthens(const LawSubject& subject) {
  Statistics classes = subject.statistics;
  double before = subject.nats(subject.structure, classes);
  for (int step = 0; step < 4; ++step) {
    Expectation next = subject.rows.expect(subject.structure.tables(classes, Estimate::kVariational),
                                           subject.structure.summing(classes, subject.rows.background().rounding));
    const double after = subject.nats(subject.structure, next.statistics, next.entropy);
    CHECK(after <= before + 0.02);
    before = after;
    classes = std::move(next.statistics);
  }
}

void check_saving_loses_nothing(const LawSubject& subject, const Family& family) {
  std::vector<ComponentPtr> components = subject.structure.components();
  components[subject.place] = family.load(*subject.plain.schema, subject.component().save());
  const Structure loaded = subject.structure.with_parameters(components);
  CHECK(components[subject.place]->save() == subject.component().save());
  CHECK(subject.nats(loaded, subject.statistics) ==
        Approx(subject.nats(subject.structure, subject.statistics)).epsilon(1e-10));
  CHECK_THAT(subject.log_probabilities(loaded, subject.table),
             Catch::Matchers::Approx(subject.log_probabilities(subject.structure, subject.table)).margin(1e-4));
}

// Bins leave a value's place in its bin to the background, so for them only the bins themselves are summed.
void check_scores_are_marginals(const LawSubject& subject) {
  const Table values = subject.every_first_value();
  const Block& block = values.blocks()[0];
  const Schema& schema = *subject.plain.schema;
  const Column& column = schema.columns()[0];
  const std::vector<double> logs = subject.log_probabilities(subject.structure, values);
  for (size_t k = 0; k < kLawClasses; ++k) {
    const Marginal marginal =
        subject.component().marginal(subject.structure.place(subject.structure.roles[0]).code,
                                     subject.structure.sums(subject.place, subject.statistics.of(k)));
    double sum = std::accumulate(marginal.probabilities.begin(), marginal.probabilities.end(), 0.0);
    double distance = 0;
    for (size_t row = 0; row < block.rows(); ++row) {
      const auto number = [&](uint32_t feature) {
        return feature == Column::kNone ? 0 : block.number(schema.real()[feature], row);
      };
      const double probability =
          marginal.shape ? std::exp(marginal.shape->log_probability({number(column.linear), number(column.logarithm)}))
                         : marginal.probabilities[block.code(schema.categorical()[column.categories], row)];
      sum += marginal.shape ? probability : 0;
      distance += std::abs(probability - std::exp(logs[row * kLawClasses + k]));
    }
    CHECK(distance < 0.02);
    CHECK(sum <= 1 + 1e-6);
    CHECK(sum > 0.97);
  }
}

// A code that claimed too short a length would beat what the fitted classes themselves give the rows.
void check_length_is_near_the_fit(const LawSubject& subject) {
  const std::vector<double> logs = subject.log_probabilities(subject.structure, subject.table);
  double fitted = kLawRows * std::log(kLawClasses);
  for (size_t row = 0; row < kLawRows; ++row) fitted -= logs[row * kLawClasses + subject.plain.labels[row]];
  const double nats = subject.nats(subject.structure, subject.statistics);
  CHECK(nats > fitted);
  // All classes may share a parameter for each pair of columns.
  const auto columns = static_cast<double>(subject.structure.roles.size());
  CHECK(nats < fitted + 60 + 8 * kLawClasses * subject.structure.parameters() + 2 * columns * columns);
}

TEST_CASE("every registered family keeps the laws") {
  for (const Family& family : families()) {
    if (family.name == kItems) continue;  // It needs a sparse table: see sparse_test.cpp.
    DYNAMIC_SECTION(family.name) {
      REQUIRE(law_cases().contains(family.name));
      const LawSubject subject(family, law_cases().at(family.name));
      check_sums_add_up(subject);
      check_empty_class_is_free(subject);
      check_em_never_lengthens(subject);
      check_saving_loses_nothing(subject, family);
      check_scores_are_marginals(subject);
      if (family.name != "bins") check_length_is_near_the_fit(subject);
    }
  }
}

}  // namespace
}  // namespace sortal::testing
