#include "engine/fit/copies.h"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numeric>

#include "kernels/base/special_functions.h"
#include "search/search.h"

namespace sortal {
namespace {

// Fewer distinct rows are kinds of case, and too few to show how often a rare row occurs.
constexpr size_t kFewestDistinctRows = 40;
// In a table of frequencies, rare rows occur once.
constexpr double kMostSingleShare = 0.75;
constexpr double kLeastCopies = 1.5;
constexpr double kMostCopiesOverUsual = 3;
// About nanoseconds: for each fit of the originals, and for the fit of the rows as they stand.
constexpr double kOriginalsWork = 4e7;
constexpr double kRivalWork = 3e8;
constexpr int kMostRefits = 6;
// To say that there are copies, and about how many.
constexpr double kCopiesNats = 10;

double sum_of(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

bool mostly_single(std::span<const double> counts) {
  const auto singles = std::count_if(counts.begin(), counts.end(), [](double count) { return count <= 1; });
  return static_cast<double>(singles) >= kMostSingleShare * static_cast<double>(counts.size());
}

// Its vectors have an entry for each distinct row of all processes, and are the same in each.
class CopyJudge {
 public:
  CopyJudge(const Shards& distinct, std::vector<double> counts, const SearchOptions& options)
      : distinct_(distinct),
        options_(options),
        counts_(std::move(counts)),
        total_(sum_of(counts_)),
        log_patterns_(missing_pattern_shares(distinct)) {
    for (double& share : log_patterns_) share = std::log(share);
  }

  // For each of this process's rows: the number of its originals.
  std::optional<std::vector<double>> originals() {
    const Background& background = distinct_.background();
    const Structure one_class = basic_structure(background.schema);
    score(one_class.with_roles(message_length(background, one_class, background.total, kAllColumns).roles),
          background.total);
    std::optional<std::vector<double>> originals = thinned(first_factor());
    if (!originals) return {};
    // A brief fit of the rows as they stand mostly settles it.
    const SearchResult rival = fit(distinct_, kOriginalsWork / 2);
    if (explains_counts(rival)) return {};
    double model_nats = 0;
    for (int refits = 0; originals && refits < kMostRefits; ++refits) {
      const double before = sum_of(*originals);
      model_nats = refit(*originals);
      originals = thinned(INFINITY);
      if (originals && std::abs(sum_of(*originals) - before) < 0.1 * before) break;
    }
    if (!originals) return {};
    const double copies_nats = kCopiesNats + model_nats + urn_nats() +
                               std::inner_product(counts_.begin(), counts_.end(), log_patterns_.begin(), 0.0);
    if (rival.length.total() <= copies_nats || fit(distinct_, kRivalWork).length.total() <= copies_nats) return {};
    const std::span<const double> own = own_of(*originals);
    return std::vector(own.begin(), own.end());
  }

 private:
  static constexpr Message kAllColumns{Objective::kMixture, true};

  std::span<const double> own_of(std::span<const double> all) const {
    return all.subspan(distinct_.first_row(), distinct_.local().rows());
  }

  SearchResult fit(const Shards& rows, double work) const {
    SearchOptions brief;
    brief.message = kAllColumns;
    brief.paper_prior = options_.paper_prior;
    // A brief search finds trees far more surely than constraints.
    if (options_.dependencies != DependencyKind::kNone) brief.dependencies = DependencyKind::kTree;
    brief.covariance = options_.covariance;
    brief.join = false;
    brief.threads = options_.threads;
    brief.work_limit = work;
    brief.effort = work < kRivalWork ? Effort::kQuick : Effort::kNormal;
    return search(rows, brief);
  }

  // Sets the rows' probabilities. A number that is sent by its bin is given the mean length of a place in a bin.
  void score(const Structure& structure, const Statistics& parts) {
    const Table& table = distinct_.local();
    std::vector<Label> labels(table.rows());
    std::vector<float> fits(table.rows());
    label_rows(table, structure.tables(parts, Estimate::kPredictive), {.labels = labels, .fit = fits}, nullptr,
               distinct_.workers());
    std::vector<double> logs(fits.begin(), fits.end());
    const CodesInUse used = structure.in_use();
    for (size_t number = 0; number < table.blocks().size(); ++number) {
      const Block& block = table.blocks()[number];
      for (size_t i = 0; i < used.size(); ++i) {
        structure.components()[i]->add_common_parts(used[i], block,
                                                    std::span(logs).subspan(table.first_row(number), block.rows()));
      }
    }
    double within_bins = 0;
    for (size_t column = 0; column < structure.roles.size(); ++column) {
      if (table.schema().columns()[column].scale && structure.roles[column] != kBackground &&
          structure.code(structure.roles[column]).covers == Code::Covers::kBoth)
        within_bins += distinct_.background().columns[column].within_bins_nats / total_;
    }
    log_probabilities_ = distinct_.processes().concatenate(std::move(logs));
    for (size_t row = 0; row < counts_.size(); ++row) log_probabilities_[row] += log_patterns_[row] - within_bins;
  }

  // Whether the counts vary by chance alone, under a model far too small to have learnt them by heart.
  bool explains_counts(const SearchResult& found) {
    constexpr double kRowsForAParameter = 8;
    const double parameters = static_cast<double>(found.statistics.classes()) * (found.structure.parameters() + 1);
    if (kRowsForAParameter * parameters > static_cast<double>(counts_.size())) return false;
    score(found.structure, found.statistics);
    return !thinned(INFINITY);
  }

  // Fits the originals and scores the rows. Returns the part of that message which describes the model.
  double refit(std::span<const double> originals) {
    std::vector<uint32_t> all(distinct_.local().rows());
    std::iota(all.begin(), all.end(), 0);
    const Table table = with_weights(distinct_.local(), all, own_of(originals), distinct_.workers());
    const SearchResult found = fit({table, distinct_.processes(), distinct_.workers()}, kOriginalsWork);
    score(found.structure, found.statistics);
    double nats = found.length.total();
    for (size_t row = 0; row < counts_.size(); ++row)
      nats += originals[row] * (log_probabilities_[row] - log_patterns_[row]);
    return std::max(nats, 0.0);
  }

  // Of the less probable half of the rows, rising.
  std::vector<double> rare_counts() const {
    std::vector<size_t> order(counts_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return log_probabilities_[a] < log_probabilities_[b]; });
    std::vector<double> rare(order.size() / 2);
    for (size_t at = 0; at < rare.size(); ++at) rare[at] = counts_[order[at]];
    std::sort(rare.begin(), rare.end());
    return rare;
  }

  // Before any classes are fitted, chi-square is far too high, and too few originals would never show the classes.
  double first_factor() const {
    std::vector<double> counts = counts_;
    const auto decile = counts.begin() + std::ssize(counts) / 10;
    std::nth_element(counts.begin(), decile, counts.end());
    return std::max(*decile, kLeastCopies);
  }

  double expected_count(size_t row) const { return total_ * std::exp(std::min(log_probabilities_[row], 0.0)); }

  // The factor by which copies multiply the variance of a count. The upper quartile of the rare rows' counts is near
  // it, and is not moved by a few common rows that the model misses. Where even rare rows have several originals,
  // Pearson's chi-square for a row is the better measure.
  double inflation(std::span<const double> rare, double most_by_chi_square) const {
    const double by_rare_rows = rare[rare.size() * 3 / 4];
    double chi_square = 0;
    size_t common_rows = 0;
    for (size_t row = 0; row < counts_.size(); ++row) {
      const double expected = expected_count(row);
      if (expected < by_rare_rows / 2) continue;
      chi_square += (counts_[row] - expected) * (counts_[row] - expected) / expected;
      ++common_rows;
    }
    if (4 * common_rows < counts_.size()) return by_rare_rows;
    return std::min({by_rare_rows, chi_square / static_cast<double>(common_rows), most_by_chi_square});
  }

  // The originals of each row under the present probabilities, or nothing if the counts look like frequencies.
  std::optional<std::vector<double>> thinned(double most_factor) const {
    const std::vector<double> rare = rare_counts();
    if (mostly_single(rare) || sum_of(rare) < kLeastCopies * static_cast<double>(rare.size())) return {};
    const double factor = inflation(rare, most_factor);
    if (factor < kLeastCopies) return {};
    const double most_copies = kMostCopiesOverUsual * factor;
    std::vector<double> originals(counts_.size());
    for (size_t row = 0; row < counts_.size(); ++row) {
      // An improbable row has one original however often it occurs, unless that is far beyond the usual copies.
      const double mean = expected_count(row) / factor;
      const double plausible = std::floor(1 + mean + 2 * std::sqrt(mean));
      originals[row] = std::max(
          {1.0, std::floor(counts_[row] / most_copies), std::min(std::round(counts_[row] / factor), plausible)});
    }
    return originals;
  }

  // The length of the rows from Polya's urn: after n rows, the next is a copy of one of them with probability
  // n / (n + strength), and otherwise comes from the model. The strength is the best one.
  double urn_nats() const {
    constexpr int kBits = 10;
    const auto nats_at = [&](double log_strength) {
      const double strength = std::exp(log_strength);
      double nats = log_gamma(strength + total_) - log_gamma(strength);
      for (size_t row = 0; row < counts_.size(); ++row) {
        const double log_prior = log_strength + log_probabilities_[row];
        const double prior = std::exp(log_prior);
        nats -= log_prior + log_gamma(prior + counts_[row]) - log_gamma(prior + 1);
      }
      return nats;
    };
    return boost::math::tools::brent_find_minima(nats_at, 0.0, std::log(total_ / (kLeastCopies - 1)), kBits).second;
  }

  const Shards& distinct_;
  const SearchOptions& options_;
  const std::vector<double> counts_;
  const double total_;
  std::vector<double> log_patterns_;       // Of the cells that are missing, which a model does not send.
  std::vector<double> log_probabilities_;  // With those.
};

}  // namespace

std::optional<RowTally> find_originals(const Shards& rows, Counting counting, const SearchOptions& options) {
  // Equal sequences are clones.
  if (rows.schema().sparse() != nullptr && rows.schema().sparse()->kind == SparseLayout::Kind::kSites) return {};
  if (rows.rows() < kFewestDistinctRows || !may_have_repeats(rows, counting)) return {};
  RowTally tally = distinct_rows(rows, counting);
  std::vector<double> counts = rows.processes().concatenate(tally.counts);
  if (counts.size() < std::max(kFewestDistinctRows, options.classes) || mostly_single(counts)) return {};
  const Table table = with_weights(rows.local(), tally.rows, tally.counts, rows.workers());
  const Shards distinct(table, rows.processes(), rows.workers());
  std::optional<std::vector<double>> originals = CopyJudge(distinct, std::move(counts), options).originals();
  if (!originals) return {};
  tally.counts = std::move(*originals);
  return tally;
}

}  // namespace sortal
