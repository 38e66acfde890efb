// A negative binomial total that is shared out by a multinomial is a negative multinomial. With q_j = (1 - p) share_j,
// the cells of any set O have the probability
//   Gamma(r + t) / Gamma(r) * p^r * product of (q_j^x_j / x_j!) / (p + sum of q_j)^(r + t),
// where j runs over O and t is their total. For a whole row the divisor is 1, and the score is linear in the counts.
#include "kernels/components/amounts/multinomial.h"

#include <algorithm>
#include <numeric>

#include "kernels/base/errors.h"
#include "kernels/components/amounts/dispersion.h"
#include "kernels/components/amounts/row_totals.h"
#include "kernels/components/offer.h"
#include "kernels/components/poissons.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

constexpr const char* kMultinomial = "multinomial";

// Serves the rows that lack some of the counts.
class PartialCounts final : public TileScorer, public Conditionals {
 public:
  PartialCounts(const Schema& schema, std::vector<Code> codes, double size, std::vector<std::vector<double>> chances)
      : schema_(&schema), codes_(std::move(codes)), size_(size), chances_(std::move(chances)) {}

  void add(const Block& block, size_t start, size_t rows, size_t lanes, float* scores) const override {
    const auto has_blanks = [&](const Code& code) {
      return block.has_missing(schema_->columns()[code.column].categories);
    };
    if (std::none_of(codes_.begin(), codes_.end(), has_blanks)) return;
    for (size_t row = 0; row < rows; ++row) {
      const Known known = known_of([&](size_t code) { return cell(block, code, start + row); });
      for (size_t k = 0; k < chances_.size() && !known.missing.empty(); ++k)
        scores[row * lanes + k] -= static_cast<float>((size_ + known.total) * std::log(divisor(k, known)));
    }
  }

  Marginal given(uint32_t code, size_t k, const Block& block, size_t row) const override {
    return {{}, shape(code, k, known_of([&](size_t other) { return other == code ? NAN : cell(block, other, row); }))};
  }
  void draw(size_t k, Random& random, std::span<double> values) const override {
    Known known = known_of([&](size_t code) { return values[codes_[code].column]; });
    for (; !known.missing.empty(); known.missing.pop_back()) {
      const uint32_t code = known.missing.back();
      known.total += values[codes_[code].column] = shape(code, k, known)->quantile(random.uniform());
    }
  }

 private:
  struct Known {
    double total = 0;
    std::vector<uint32_t> missing;
  };
  template <class Count>
  Known known_of(Count count_of) const {
    Known known;
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      const double count = count_of(code);
      if (std::isnan(count)) known.missing.push_back(code);
      if (count > 0) known.total += count;
    }
    return known;
  }
  double cell(const Block& block, size_t code, size_t row) const {
    return count_in(block, schema_->real()[codes_[code].real], row);
  }
  double divisor(size_t k, const Known& known) const {
    double rest = 1;
    for (const uint32_t code : known.missing) rest -= chances_[k][code];
    return std::max(rest, kTrace);
  }
  std::shared_ptr<const NumericShape> shape(uint32_t code, size_t k, const Known& known) const {
    const double size = size_ + known.total;
    return count_shape(schema_->scale_of(schema_->real()[codes_[code].real]),
                       size * chances_[k][code] / divisor(k, known), size);
  }

  const Schema* schema_;
  std::vector<Code> codes_;
  double size_;
  std::vector<std::vector<double>> chances_;  // [class][code]: q
};

class Multinomial final : public Component {
 public:
  Multinomial(const Shards& rows, std::span<const uint32_t> features) : Component(rows.schema()) {
    add_real_codes(features, kMultinomial, "");
    totals_ = std::make_shared<RowTotals>(RowTotals::of(rows, codes_));
    const double* all = rows.background().total.of(0).data();
    usual_total_ = std::max(total({all, nullptr}) / all[0], 1.0);
    set_size(1);
  }
  Multinomial(const Schema& schema, const Record& record)
      : Component(schema),
        strength_(recorded(record, "strength", 1)[0]),
        usual_total_(recorded(record, "usual", 1)[0]) {
    add_real_codes(recorded_numbers(record, "features", schema.real().size()), kMultinomial, "");
    const double size = recorded(record, "size", 1)[0];
    const std::vector<double>& nats = recorded(record, "nats", 3);
    const auto unfit = [](const Code& code) { return *code.name == 0; };
    if (std::min({strength_, usual_total_, size}) <= 0 || codes_.size() < 2 || std::ranges::any_of(codes_, unfit))
      throw InputError("its multinomial is not valid");
    totals_ = std::make_shared<RowTotals>(RowTotals{{}, {}, nats[0], nats[1]});
    set_size(size);
    rising_ = nats[2];
  }

  const char* family() const override { return kMultinomial; }
  bool joint() const override { return true; }
  Record save() const override {
    return {{"features", saved_features()},
            {"strength", {strength_}},
            {"usual", {usual_total_}},
            {"size", {volume_.size()}},
            {"nats", {totals_->factorial_nats, totals_->shared_nats, rising_}}};
  }

  // The first code has the cost of the shares, and the second that of the totals.
  void add_costs(ClassSums sums, CodeList /*codes*/, double* costs) const override {
    costs[0] += share_nats(sums);
    costs[1] += volume_.nats(sums.mass(), total(sums));
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    costs[0] += totals_->factorial_nats;
    costs[1] = std::min(costs[1] - rising_ + stated_nats(background.total.mass(0)), totals_->shared_nats);
    return std::numbers::ln2 + stated_nats(classes * static_cast<double>(codes_.size()));
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit depth) const override {
    if (depth == Refit::kStep || totals_->totals.empty()) return nullptr;
    auto fitted = std::make_shared<Multinomial>(*this);
    fitted->strength_ = least_between(1e-3, 1e3, [&](double strength) {
      fitted->strength_ = strength;
      double nats = 0;
      for (size_t k = 0; k < classes.size(); ++k) nats += fitted->share_nats(classes[k]);
      return nats;
    });
    fitted->set_size(least_between(Dispersion::kLeastSize, Dispersion::kMostSize, [&](double size) {
      fitted->set_size(size);
      double nats = -fitted->rising_;
      for (size_t k = 0; k < classes.size(); ++k) nats += fitted->volume_.nats(classes[k].mass(), total(classes[k]));
      return nats;
    }));
    return fitted;
  }
  ComponentPtr for_rows(const Shards& rows) const override {
    auto moved = std::make_shared<Multinomial>(*this);
    moved->totals_ = std::make_shared<RowTotals>(RowTotals::of(rows, codes_));
    moved->set_size(volume_.size());
    return moved;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    const size_t first = tables.real.size();
    for (const Code& code : codes_) tables.add_real(code.real, false);
    for (size_t k = 0; k < classes.size(); ++k) {
      const Estimate estimate = tables.scoring.estimate;
      const std::vector<double> logs = log_chances(classes[k], estimate);
      for (uint32_t code = 0; code < codes_.size(); ++code) {
        tables.real[first + code].slope[k] = static_cast<float>(scale_of(code).spread * logs[code]);
        tables.real[first + code].constant[k] = static_cast<float>(scale_of(code).centre * logs[code]);
      }
      tables.base[k] +=
          static_cast<float>(volume_.size() * volume_.logs(classes[k].mass(), total(classes[k]), estimate).stop);
      tables.discount_own(k, 1.5 * parameters(codes) / (classes[k].mass() + 1));
    }
    // The rows that it is fitted to lack nothing.
    if (tables.scoring.estimate == Estimate::kPredictive) tables.scorers.push_back(partial_counts(classes));
  }
  void locate(ClassSums sums, CodeList /*codes*/, std::vector<float>& point) const override {
    const double all = total(sums) + static_cast<double>(codes_.size()) * strength_;
    for (uint32_t code = 0; code < codes_.size(); ++code)
      point.push_back(static_cast<float>(std::sqrt(2 * usual_total_ * (sum(code, sums) + strength_) / all)));
    const double mean = volume_.mean(sums.mass(), total(sums));
    point.push_back(static_cast<float>(std::sqrt(2 * volume_.size()) * std::asinh(std::sqrt(mean / volume_.size()))));
  }
  double parameters(CodeList /*codes*/) const override { return static_cast<double>(codes_.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const double all = total(sums);
    const double share = (sum(code, sums) + strength_) / (all + static_cast<double>(codes_.size()) * strength_);
    return {{}, count_shape(scale_of(code), share * volume_.mean(sums.mass(), all), volume_.size())};
  }
  void add_common_parts(CodeList codes, const Block& block, std::span<double> log_probabilities) const override {
    std::vector<double> totals(block.rows());
    for (const uint32_t code : codes) {
      subtract_log_factorials(block, real_of(code), log_probabilities);
      for (size_t row = 0; row < totals.size(); ++row) totals[row] += std::fmax(count_in(block, real_of(code), row), 0);
    }
    for (size_t row = 0; row < totals.size(); ++row) log_probabilities[row] += volume_.log_rising(totals[row]);
  }
  std::unique_ptr<const Conditionals> conditionals(const Classes& classes) const override {
    return partial_counts(classes);
  }

  // The same with totals that are far less dispersed within a class.
  ComponentPtr narrowed() const {
    constexpr double kNarrowing = 16;
    auto narrow = std::make_shared<Multinomial>(*this);
    narrow->set_size(std::min(kNarrowing * volume_.size(), Dispersion::kMostSize));
    return narrow;
  }

 private:
  double sum(uint32_t code, ClassSums sums) const { return count_sums(sums, schema(), real_of(code)).sum; }
  double total(ClassSums sums) const {
    double all = 0;
    for (uint32_t code = 0; code < codes_.size(); ++code) all += sum(code, sums);
    return all;
  }
  void set_size(double size) {
    volume_ = {size, usual_total_};
    rising_ = 0;
    for (size_t at = 0; at < totals_->totals.size(); ++at)
      rising_ += totals_->weights[at] * volume_.log_rising(totals_->totals[at]);
  }
  double share_nats(ClassSums sums) const {
    const auto columns = static_cast<double>(codes_.size());
    double nats =
        log_gamma(total(sums) + columns * strength_) - log_gamma(columns * strength_) + columns * log_gamma(strength_);
    for (uint32_t code = 0; code < codes_.size(); ++code) nats -= log_gamma(sum(code, sums) + strength_);
    return nats;
  }
  std::vector<double> log_chances(ClassSums sums, Estimate estimate) const {
    const double prior = estimate == Estimate::kLikelihood ? kTrace : strength_;
    const auto log_of = [&](double count) {
      // As for categories, digamma of a weak prior would rule out a column for good.
      return estimate == Estimate::kVariational ? std::max(digamma(count), std::log(prior) - 2) : std::log(count);
    };
    const double all = total(sums);
    const double common =
        volume_.logs(sums.mass(), all, estimate).more - log_of(all + static_cast<double>(codes_.size()) * prior);
    std::vector<double> logs(codes_.size());
    for (uint32_t code = 0; code < codes_.size(); ++code) logs[code] = common + log_of(sum(code, sums) + prior);
    return logs;
  }
  std::unique_ptr<PartialCounts> partial_counts(const Classes& classes) const {
    std::vector<std::vector<double>> chances;
    for (size_t k = 0; k < classes.size(); ++k) {
      for (double& value : chances.emplace_back(log_chances(classes[k], Estimate::kPredictive)))
        value = std::exp(value);
    }
    return std::make_unique<PartialCounts>(schema(), codes_, volume_.size(), std::move(chances));
  }

  double strength_ = 0.5;  // Of the Dirichlet prior, for each column.
  double usual_total_ = 1;
  Dispersion volume_{1, 1};
  std::shared_ptr<const RowTotals> totals_;
  double rising_ = 0;  // The sum of Dispersion::log_rising() over the rows' totals.
};

// Whether the table's sums count every cell of the column.
bool has_every_count(const Background& background, const Column& column) {
  if (!column.scale || !column.scale->range.counts || column.scale->spike) return false;
  const std::span<const double> total = background.total.of(0);
  return column.scale->range.high <= kLinearSpreads * column.scale->spread &&
         total[background.schema->real()[column.linear].slot] >= total[0] * (1 - 1e-9);
}

ComponentPtr first_multinomial(const Shards& rows, const Choices& choices) {
  std::vector<uint32_t> features;
  for (const uint32_t number : choices.counts_of) {
    if (number >= rows.schema().columns().size() ||
        !has_every_count(rows.background(), rows.schema().columns()[number]))
      throw UsageError("counts out of a row's total must be plain counts, with no missing cell");
    features.push_back(rows.schema().columns()[number].linear);
  }
  if (features.size() == 1) throw UsageError("counts out of a row's total need at least two columns");
  return features.empty() ? nullptr : std::make_shared<Multinomial>(rows, features);
}

std::vector<Proposal> propose_multinomial(const Evidence& evidence) {
  constexpr size_t kFewestColumns = 3;
  if (const std::optional<size_t> present = evidence.structure.find(kMultinomial)) {
    if (evidence.choices.counts_of.empty()) return {};
    // No other code has had its turn at these columns, and a dispersion that suits all rows hides classes of volume.
    const auto& component = dynamic_cast<const Multinomial&>(*evidence.structure.components()[*present]);
    return {{"volumes", evidence.structure.with(component.narrowed()), true}};
  }
  std::vector<uint32_t> features;
  for (const Column& column : evidence.structure.schema().columns()) {
    if (has_every_count(evidence.rows.background(), column)) features.push_back(column.linear);
  }
  if (features.size() < kFewestColumns) return {};
  evidence.add_work(10 * static_cast<double>(evidence.rows.rows() * features.size()));
  return offer_if_shorter(evidence, "row totals", std::make_shared<Multinomial>(evidence.rows, features));
}

}  // namespace

Family multinomial_family() {
  return {kMultinomial,
          [](const Schema& schema, const Record& record) { return std::make_shared<Multinomial>(schema, record); },
          propose_multinomial, first_multinomial};
}

}  // namespace sortal
