#include "kernels/components/derived/derived.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/base/special_functions.h"
#include "kernels/components/derived/variables.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr const char* kDerived = "derived";

// A variable, as the table's features and sums show it.
struct SeenVariable : WrittenVariable {
  static constexpr uint32_t kNoValue = UINT32_MAX;

  SeenVariable(const Schema& schema, WrittenVariable written, uint32_t first)
      : WrittenVariable(std::move(written)), first_code(first), witnesses(values()) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const CategoricalFeature& feature =
          features.emplace_back(schema.categorical()[schema.columns()[columns[i]].categories]);
      std::vector<uint32_t> uses(feature.values);
      for (const uint32_t code : codes[i]) ++uses[code];
      std::vector<uint32_t>& shown = value_of.emplace_back(feature.values + 1, kNoValue);
      for (uint32_t value = 0; value < values(); ++value) {
        if (uses[codes[i][value]] > 1) continue;
        shown[codes[i][value]] = value;
        if (witnesses[value] == 0) witnesses[value] = feature.slot + codes[i][value];
      }
    }
    if (std::ranges::count(witnesses, 0) > 1) throw InputError("its derived columns are not valid");
    unwitnessed = std::ranges::find(witnesses, 0) - witnesses.begin();
  }

  std::vector<double> counts(const double* table) const {
    std::vector<double> found(values());
    double left = table[features[0].slot + features[0].values];
    for (size_t value = 0; value < found.size(); ++value)
      left -= found[value] = value == unwitnessed ? 0 : std::max(table[witnesses[value]], 0.0);
    if (unwitnessed < found.size()) found[unwitnessed] = std::max(left, 0.0);
    return found;
  }
  std::vector<double> probabilities(const double* table, double prior = 0.5) const {
    std::vector<double> found = counts(table);
    const double all = std::accumulate(found.begin(), found.end(), prior * static_cast<double>(found.size()));
    for (double& count : found) count = (count + prior) / all;
    return found;
  }
  std::vector<double> log_probabilities(const double* table, Estimate estimate) const {
    const bool expected = estimate == Estimate::kVariational;
    std::vector<double> found =
        expected ? counts(table) : probabilities(table, estimate == Estimate::kLikelihood ? kTrace : 0.5);
    const double all = digamma(std::accumulate(found.begin(), found.end(), 0.5 * static_cast<double>(found.size())));
    for (double& value : found) value = expected ? digamma(value + 0.5) - all : std::log(value);
    return found;
  }

  // The values that agree with a row. `code_of(i)` is its code in the variable's column i.
  template <class CodeOf>
  void find_possible(CodeOf code_of, std::vector<uint32_t>& possible) const {
    possible.clear();
    for (size_t i = 0; i < columns.size() && possible.empty(); ++i) {
      if (const uint32_t value = value_of[i][code_of(i)]; value != kNoValue) possible.push_back(value);
    }
    if (possible.empty()) {
      possible.resize(values());
      std::iota(possible.begin(), possible.end(), 0);
    }
    for (size_t i = 0; i < columns.size(); ++i) {
      const uint32_t code = code_of(i);
      if (code != features[i].values) std::erase_if(possible, [&](uint32_t value) { return codes[i][value] != code; });
    }
  }

  uint32_t first_code;
  std::vector<CategoricalFeature> features;
  std::vector<std::vector<uint32_t>> value_of;  // [column][code]: the only value that gives the code, if there is one.
  std::vector<uint32_t> witnesses;              // For each value: a slot that counts it, or 0.
  size_t unwitnessed = 0;                       // The value with none, or values().
};

using SeenVariables = std::shared_ptr<const std::vector<SeenVariable>>;

const SeenVariable& variable_with(const SeenVariables& variables, uint32_t code) {
  return *std::prev(std::ranges::upper_bound(*variables, code, {}, &SeenVariable::first_code));
}

// Serves new rows, in which a variable's columns may be partly missing or disagree.
class VariablesOfRows final : public TileScorer, public Conditionals {
 public:
  VariablesOfRows(SeenVariables variables, const Classes& classes, double prior)
      : variables_(std::move(variables)), log_broken_(-std::log(classes.statistics.total_mass() + 2)) {
    for (const SeenVariable& variable : *variables_) {
      auto& own = probabilities_.emplace_back();
      auto& logs = logs_.emplace_back(variable.values() * classes.size());
      for (size_t k = 0; k < classes.size(); ++k) {
        own.push_back(variable.probabilities(classes[k].table, prior));
        for (size_t value = 0; value < variable.values(); ++value)
          logs[value * classes.size() + k] = static_cast<float>(std::log(own[k][value]));
      }
    }
  }

  void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const override {
    std::vector<uint32_t> possible;
    for (size_t number = 0; number < variables_->size(); ++number) {
      const SeenVariable& variable = (*variables_)[number];
      const size_t classes = probabilities_[number].size();
      for (size_t row = 0; row < rows; ++row) {
        variable.find_possible([&](size_t i) { return block.code(variable.features[i], start + row); }, possible);
        for (size_t k = 0; k < classes; ++k)
          scores[row * lanes + k] += possible.size() == 1 ? logs_[number][possible[0] * classes + k]
                                     : possible.empty()   ? static_cast<float>(broken(number, k, block, start + row))
                                                          : static_cast<float>(std::log(chance(number, k, possible)));
      }
    }
  }

  bool links(uint32_t first, uint32_t second) const override {
    return &variable_with(variables_, first) == &variable_with(variables_, second);
  }

  Marginal given(uint32_t code, size_t k, const Block& block, size_t row) const override {
    const SeenVariable& variable = variable_with(variables_, code);
    const size_t own = code - variable.first_code;
    const size_t number = &variable - variables_->data();
    const std::vector<uint32_t> possible = possible_or_all(variable, [&](size_t i) {
      return i == own ? variable.features[i].values : block.code(variable.features[i], row);
    });
    Marginal marginal{std::vector<double>(variable.features[own].values)};
    const double all = chance(number, k, possible);
    for (const uint32_t value : possible)
      marginal.probabilities[variable.codes[own][value]] += probabilities_[number][k][value] / all;
    return marginal;
  }

  void draw(size_t k, Random& random, std::span<double> values) const override {
    for (size_t number = 0; number < variables_->size(); ++number) {
      const SeenVariable& variable = (*variables_)[number];
      const std::vector<uint32_t> possible = possible_or_all(variable, [&](size_t i) {
        const double value = values[variable.columns[i]];
        return std::isnan(value) ? variable.features[i].values : static_cast<uint32_t>(value);
      });
      double left = random.uniform() * chance(number, k, possible);
      size_t drawn = 0;
      while (drawn + 1 < possible.size() && (left -= probabilities_[number][k][possible[drawn]]) >= 0) ++drawn;
      for (size_t i = 0; i < variable.columns.size(); ++i) {
        if (std::isnan(values[variable.columns[i]])) values[variable.columns[i]] = variable.codes[i][possible[drawn]];
      }
    }
  }

 private:
  template <class CodeOf>
  static std::vector<uint32_t> possible_or_all(const SeenVariable& variable, CodeOf code_of) {
    std::vector<uint32_t> possible;
    variable.find_possible(code_of, possible);
    if (possible.empty()) variable.find_possible([&](size_t i) { return variable.features[i].values; }, possible);
    return possible;
  }
  double chance(size_t number, size_t k, std::span<const uint32_t> possible) const {
    double sum = 0;
    for (const uint32_t value : possible) sum += probabilities_[number][k][value];
    return sum;
  }

  // A row may break a relation that no fitted row broke, by Laplace's rule. Its columns are then independent.
  double broken(size_t number, size_t k, const Block& block, size_t row) const {
    const SeenVariable& variable = (*variables_)[number];
    double log = log_broken_;
    for (size_t i = 0; i < variable.columns.size(); ++i) {
      const uint32_t code = block.code(variable.features[i], row);
      if (code == variable.features[i].values) continue;
      double sum = kTrace;
      for (size_t value = 0; value < variable.values(); ++value)
        sum += variable.codes[i][value] == code ? probabilities_[number][k][value] : 0;
      log += std::log(sum);
    }
    return log;
  }

  SeenVariables variables_;
  double log_broken_;
  std::vector<std::vector<std::vector<double>>> probabilities_;  // [variable][class][value]
  std::vector<std::vector<float>> logs_;                         // [variable][value][class]
};

class Derived final : public Component {
 public:
  Derived(const Schema& schema, std::vector<WrittenVariable> variables) : Component(schema) {
    std::vector<SeenVariable> seen;
    for (WrittenVariable& variable : variables) {
      for (const uint32_t column : seen.emplace_back(schema, std::move(variable), codes_.size()).columns)
        codes_.push_back({column, kDerived, schema.columns()[column].categories});
    }
    variables_ = std::make_shared<std::vector<SeenVariable>>(std::move(seen));
  }

  const char* family() const override { return kDerived; }
  bool joint() const override { return true; }
  Record save() const override {
    Record record;
    for (const SeenVariable& variable : *variables_) {
      record["widths"].push_back(static_cast<double>(variable.columns.size()));
      record["values"].push_back(static_cast<double>(variable.values()));
      for (size_t i = 0; i < variable.columns.size(); ++i) {
        record["columns"].push_back(variable.columns[i]);
        for (const uint32_t code : variable.codes[i]) record["codes"].push_back(code);
      }
    }
    return record;
  }

  void add_costs(ClassSums sums, CodeList /*codes*/, double* costs) const override {
    for (const SeenVariable& variable : *variables_)
      costs[variable.first_code] += code_nats(variable.counts(sums.table));
  }
  // A bit says whether a variable is sent by class. Each of its columns is named, with the codes that it takes.
  double close(const Background& background, double /*classes*/, std::span<double> costs) const override {
    double description = 0;
    for (const SeenVariable& variable : *variables_) {
      double& nats = costs[variable.first_code];
      nats = std::min(nats, code_nats(variable.counts(background.total.of(0).data())));
      description += std::numbers::ln2;
      for (size_t i = 1; i < variable.columns.size(); ++i)
        description += std::log(schema().columns().size()) + log_gamma(variable.features[i].values + 1.0);
    }
    return description;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    const Estimate estimate = tables.scoring.estimate;
    if (tables.scoring.fits && (estimate == Estimate::kPredictive || estimate == Estimate::kLikelihood)) {
      tables.scorers.push_back(
          std::make_shared<VariablesOfRows>(variables_, classes, estimate == Estimate::kLikelihood ? kTrace : 0.5));
      return;
    }
    for (const SeenVariable& variable : *variables_) fill_look_ups(variable, classes, tables);
    for (size_t k = 0; k < classes.size(); ++k) tables.discount_own(k, parameters(codes) / (classes[k].mass() + 1));
  }
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    for (const SeenVariable& variable : *variables_) {
      for (const double probability : variable.probabilities(sums.table, 1 / static_cast<double>(variable.values())))
        point.push_back(static_cast<float>(std::sqrt(2 * probability)));
    }
  }
  double parameters(CodeList /*codes*/) const override {
    double count = 0;
    for (const SeenVariable& variable : *variables_) count += static_cast<double>(variable.values() - 1);
    return count;
  }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const SeenVariable& variable = variable_with(variables_, code);
    const size_t own = code - variable.first_code;
    const std::vector<double> probabilities = variable.probabilities(sums.table);
    Marginal marginal{std::vector<double>(variable.features[own].values)};
    for (size_t value = 0; value < probabilities.size(); ++value)
      marginal.probabilities[variable.codes[own][value]] += probabilities[value];
    return marginal;
  }
  std::unique_ptr<const Conditionals> conditionals(const Classes& classes) const override {
    return std::make_unique<VariablesOfRows>(variables_, classes, 0.5);
  }

 private:
  // For rows that keep the relation. The first column scores the value that has no witness, and each witness adds the
  // difference. Each column is then lowered alike in all classes, since no entry may be above 0.
  void fill_look_ups(const SeenVariable& variable, const Classes& classes, ClassTables& tables) const {
    std::vector<std::vector<double>> logs;
    for (size_t k = 0; k < classes.size(); ++k)
      logs.push_back(variable.log_probabilities(classes[k].table, tables.scoring.estimate));
    for (size_t i = 0; i < variable.columns.size(); ++i) {
      const CategoricalFeature& feature = variable.features[i];
      std::vector<double> scores(feature.values * logs.size());
      bool used = i == 0;
      for (uint32_t code = 0; code < feature.values; ++code) {
        const uint32_t value = variable.value_of[i][code];
        const bool witness = value != SeenVariable::kNoValue && variable.witnesses[value] == feature.slot + code;
        used = used || witness;
        for (size_t k = 0; k < logs.size(); ++k) {
          const double rest = variable.unwitnessed < variable.values() ? logs[k][variable.unwitnessed] : 0;
          scores[code * logs.size() + k] = (i == 0 ? rest : 0) + (witness ? logs[k][value] - rest : 0);
        }
      }
      if (!used) continue;
      const double top = std::max(*std::ranges::max_element(scores), 0.0);
      for (size_t at = 0; at < scores.size(); ++at)
        tables.entries[(feature.slot + at / logs.size()) * tables.lanes + at % logs.size()] =
            tables.entry(scores[at] - top);
      tables.features.push_back(codes_[variable.first_code + i].categorical);
    }
  }

  SeenVariables variables_;
};

ComponentPtr load_derived(const Schema& schema, const Record& record) {
  const std::vector<uint32_t> widths = recorded_numbers(record, "widths", schema.columns().size() + 1);
  const std::vector<uint32_t> values = recorded_numbers(record, "values", kMaxValues + 1);
  const std::vector<uint32_t> columns = recorded_numbers(record, "columns", schema.columns().size());
  const std::vector<uint32_t> codes = recorded_numbers(record, "codes", kMaxValues);
  const auto require = [](bool holds) {
    if (!holds) throw InputError("its derived columns are not valid");
  };
  require(!widths.empty() && widths.size() == values.size());
  std::vector<WrittenVariable> variables(widths.size());
  auto column = columns.begin();
  auto code = codes.begin();
  for (size_t number = 0; number < variables.size(); ++number) {
    require(widths[number] > 0 && values[number] > 0);
    for (size_t i = 0; i < widths[number]; ++i, ++column, code += values[number]) {
      require(column != columns.end() && codes.end() - code >= values[number] && !schema.columns()[*column].scale);
      require(*std::max_element(code, code + values[number]) <
              schema.categorical()[schema.columns()[*column].categories].values);
      variables[number].columns.push_back(*column);
      variables[number].codes.emplace_back(code, code + values[number]);
    }
  }
  return std::make_shared<Derived>(schema, std::move(variables));
}

ComponentPtr first_derived(const Shards& rows, const Choices& choices) {
  if (choices.paper_prior) return nullptr;
  std::vector<WrittenVariable> variables = find_written_variables(rows);
  return variables.empty() ? nullptr : std::make_shared<Derived>(rows.schema(), std::move(variables));
}

}  // namespace

Family derived_family() { return {.name = kDerived, .load = load_derived, .first = first_derived}; }

}  // namespace sortal
