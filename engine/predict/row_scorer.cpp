#include "engine/predict/row_scorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/families.h"
#include "kernels/simd/passes.h"

namespace sortal {
namespace {

constexpr size_t kScoresHeld = size_t{1} << 18;
// No category's probability is so small that leaving its cell out could revive a class this far below the best.
constexpr double kFaintestLogShare = -36;

// A flat column scores as one with no counts does.
ClassTables background_tables(const ColumnSet& set) {
  const Schema& schema = set.schema();
  Statistics counts = set.background.total;
  Structure scored = basic_structure(set.background.schema);
  for (size_t column = 0; column < scored.roles.size(); ++column) {
    scored.roles[column] = kBackground;
    if (set.by_class(column) || schema.columns()[column].scale) continue;
    scored.roles[column] = scored.choices(column)[0];
    const CategoricalFeature& feature = schema.categorical()[schema.columns()[column].categories];
    if (set.background.columns[column].flat) std::fill_n(&counts.of(0)[feature.slot], feature.values + 1, 0.0);
  }
  return scored.tables(counts, Estimate::kPredictive);
}

// Turns a row's scores into its memberships.
class BeliefMaker {
 public:
  BeliefMaker(std::span<const Label> class_of, size_t classes) : class_of_(class_of), class_shares_(classes) {}

  RowBelief of(size_t row, std::span<double> log_shares) {
    const double best = *std::max_element(log_shares.begin(), log_shares.end());
    members_.clear();
    double sum = 0;
    for (size_t part = 0; part < log_shares.size(); ++part) {
      if ((log_shares[part] -= best) < kFaintestLogShare) continue;
      members_.push_back({static_cast<Label>(part), std::exp(log_shares[part])});
      sum += members_.back().share;
    }
    const double log_sum = std::log(sum);
    for (double& log_share : log_shares) log_share -= log_sum;

    classes_.clear();
    for (Membership& member : members_) {
      double& share = class_shares_[class_of_[member.label]];
      if (share == 0) classes_.push_back({class_of_[member.label]});
      share += member.share /= sum;
    }
    std::sort(classes_.begin(), classes_.end(), [](Membership a, Membership b) { return a.label < b.label; });
    for (Membership& own : classes_) own.share = std::exchange(class_shares_[own.label], 0);
    const Membership top = *std::max_element(classes_.begin(), classes_.end(),
                                             [](Membership a, Membership b) { return a.share < b.share; });
    within_.clear();
    for (const auto [part, share] : members_) {
      if (class_of_[part] == top.label) within_.push_back({part, share / top.share});
    }
    return {row, top.label, log_shares, members_, classes_, within_};
  }

 private:
  std::span<const Label> class_of_;
  std::vector<double> class_shares_;
  std::vector<Membership> members_, classes_, within_;
};

}  // namespace

RowScorer::Mixture::Mixture(const ColumnSet& parts, double share)
    : set(&parts), tables(parts.tables()), background(background_tables(parts)) {
  for (size_t k = 0; k < tables.classes; ++k) tables.base[k] += static_cast<float>(std::log(share));
  const PartSource first[] = {{set, 0}};
  for (size_t column = 0; column < set->schema().columns().size(); ++column) {
    if (!set->schema().columns()[column].scale) continue;
    if (!set->by_class(column)) {
      numbers.emplace_back(first, column);
    } else if (set->structure.code(set->structure.roles[column]).covers == Code::Covers::kBoth) {
      binned.emplace_back(NumericDistribution(first, column), column);
    }
  }
}

void RowScorer::Mixture::add_common_parts(const Table& table, std::span<double> log_probabilities) const {
  if (!background.features.empty()) {
    std::vector<float> scores(table.rows());
    score_rows(table, background, scores);
    for (size_t row = 0; row < scores.size(); ++row) log_probabilities[row] += scores[row];
  }
  const Structure& structure = set->structure;
  const CodesInUse used = structure.in_use();
  for (size_t number = 0; number < table.blocks().size(); ++number) {
    const Block& block = table.blocks()[number];
    const std::span<double> own = log_probabilities.subspan(table.first_row(number), block.rows());
    for (size_t i = 0; i < used.size(); ++i) structure.components()[i]->add_common_parts(used[i], block, own);
    for (const NumericDistribution& column : numbers) {
      for (size_t row = 0; row < own.size(); ++row) own[row] += column.log_probability(0, block, row);
    }
    // What is left of a cell's probability in the first part, once its bin is known.
    for (const auto& [distribution, column] : binned) {
      const CategoricalFeature& bins = set->schema().categorical()[set->schema().columns()[column].categories];
      std::vector<double> logs = PartSource{set, 0}.marginal(structure.roles[column]).probabilities;
      for (double& value : logs) value = std::log(value);
      logs.push_back(0);
      for (size_t row = 0; row < own.size(); ++row)
        own[row] += distribution.log_probability(0, block, row) - logs[block.code(bins, row)];
    }
  }
}

RowScorer::RowScorer(const Model& model) : model_(&model) {
  for (const ColumnSet& set : model.mixtures())
    mixtures_.emplace_back(set, 1 / static_cast<double>(model.mixtures().size()));
  for (size_t part = 0; part < model.part_count(); ++part) class_of_.push_back(model.class_of(part));
  const ColumnSet& first = model.mixtures()[0];
  const Structure plain = first.structure.plain();
  empty_class_ = std::make_unique<ColumnSet>(ColumnSet{first.background, Statistics(1, plain.slots()), plain});
  new_class_.emplace(*empty_class_,
                     1 / (2 * model.shaping.statistics.total_mass() + static_cast<double>(model.part_count())));
}

const ClassTables& RowScorer::tables_for(const Mixture& mixture, ScoredRows given,
                                         std::optional<ClassTables>& room) const {
  if (!model_->regression) return mixture.tables;
  return room.emplace(with_covariates(mixture.tables, *model_->regression, given.table, *given.described));
}

Predictions RowScorer::predict(ScoredRows given) const {
  const Table& table = given.table;
  std::optional<ClassTables> room;
  const size_t rows = table.rows();
  Predictions found{std::vector<Label>(rows), std::vector<float>(rows), std::vector<double>(rows, -INFINITY),
                    std::vector<double>(rows)};
  std::vector<float> scores(rows);
  std::vector<double> common(rows);
  for (size_t number = mixtures_.size(); number-- > 0;) {
    const Mixture& mixture = mixtures_[number];
    const std::span<const Label> class_of =
        mixtures_.size() == 1 && model_->is_joined() ? std::span(class_of_) : std::span<const Label>();
    label_rows(table, tables_for(mixture, given, room),
               {.labels = found.labels, .probability = found.probability, .fit = scores, .class_of = class_of});
    std::fill(common.begin(), common.end(), 0.0);
    mixture.add_common_parts(table, common);
    for (size_t row = 0; row < rows; ++row) {
      const auto [low, high] = std::minmax({found.log_likelihood[row], scores[row] + common[row]});
      found.log_likelihood[row] = std::isinf(low) ? high : high + std::log1p(std::exp(low - high));
    }
  }
  if (mixtures_.size() > 1) {
    visit_beliefs(given, [&](const RowBelief& belief) {
      found.labels[belief.row] = belief.label;
      for (const auto [k, share] : belief.classes)
        found.probability[belief.row] = k == belief.label ? static_cast<float>(share) : found.probability[belief.row];
    });
  }

  const Mixture& fresh = new_class_.value();
  if (!fresh.set->structure.same_layout(mixtures_[0].set->structure)) {
    std::fill(common.begin(), common.end(), 0.0);
    fresh.add_common_parts(table, common);
  }
  score_rows(table, fresh.tables, scores);
  for (size_t row = 0; row < rows; ++row)
    found.new_class_probability[row] = 1 / (1 + std::exp(found.log_likelihood[row] - scores[row] - common[row]));
  return found;
}

void RowScorer::visit_beliefs(ScoredRows given, std::span<const uint32_t> rows, const Visit& visit) const {
  const Table& table = given.table;
  std::optional<ClassTables> room;
  const size_t parts = class_of_.size();
  const size_t step = std::max(kScoresHeld / parts, 4 * kTileRows);
  std::vector<double> log_shares(std::min(step, rows.size()) * parts);
  std::vector<float> scores(log_shares.size());
  BeliefMaker beliefs(class_of_, model_->classes());
  for (size_t first = 0; first < rows.size(); first += step) {
    const std::span<const uint32_t> some = rows.subspan(first, std::min(step, rows.size() - first));
    Table gathered(table.shared_schema());
    if (some.size() < table.rows()) gathered.append(table.gather(some));
    const Table& batch = some.size() < table.rows() ? gathered : table;
    std::optional<Table> covariates;
    if (model_->regression && &batch == &gathered)
      covariates.emplace(given.described->shared_schema()).append(given.described->gather(some));
    size_t first_part = 0;
    for (const Mixture& mixture : mixtures_) {
      const size_t own = mixture.tables.classes;
      std::vector<double> common(some.size());
      if (mixtures_.size() > 1) mixture.add_common_parts(batch, common);
      score_rows(batch, tables_for(mixture, {batch, covariates ? &*covariates : given.described}, room), scores);
      for (size_t i = 0; i < some.size(); ++i) {
        for (size_t k = 0; k < own; ++k) log_shares[i * parts + first_part + k] = scores[i * own + k] + common[i];
      }
      first_part += own;
    }
    for (size_t i = 0; i < some.size(); ++i)
      visit(beliefs.of(some[i], std::span(log_shares).subspan(i * parts, parts)));
  }
}

void RowScorer::visit_beliefs(ScoredRows given, const Visit& visit) const {
  std::vector<uint32_t> rows(given.table.rows());
  std::iota(rows.begin(), rows.end(), 0);
  visit_beliefs(given, rows, visit);
}

}  // namespace sortal
