#include "engine/fit/claimed_rows.h"

#include <algorithm>
#include <numeric>

#include "kernels/rows/sample.h"
#include "search/em.h"

namespace sortal {
namespace {

constexpr uint64_t kRowsToClaimFrom = 4096;
constexpr size_t kClassesInABatch = 64;

// Some rows of the whole table, which every process holds, with their likeliest classes.
struct Claimable {
  Claimable(const Shards& rows, uint64_t count, const ClassTables& tables)
      : numbers(draw_rows(rows.rows(), count, Random(0))),
        table(rows.gather(numbers)),
        labels(numbers.size()),
        fits(numbers.size()),
        held(tables.classes) {
    label_rows(table, tables, {.labels = labels, .fit = fits}, nullptr, rows.workers());
    for (size_t row = 0; row < labels.size(); ++row) held[labels[row]] += weight(row) > 0 ? 1 : 0;
  }

  double weight(size_t row) const { return table.blocks()[0].weight(row); }
  bool fill_every_class() const { return std::find(held.begin(), held.end(), 0) == held.end(); }
  bool suffice() const { return std::accumulate(held.begin(), held.end(), size_t{0}) >= held.size(); }

  std::vector<uint64_t> numbers;
  Table table;
  std::vector<Label> labels;
  std::vector<float> fits;
  std::vector<size_t> held;  // For each class: its rows here that have weight.
};

// Each class takes the row of which it has the greatest share, but not the last candidate of another class.
std::vector<RowMove> choose_claims(Claimable candidates, const SearchResult& found, std::span<const Label> empty,
                                   const Workers& workers) {
  std::vector<RowMove> claims;
  for (size_t first = 0; first < empty.size(); first += kClassesInABatch) {
    const std::span<const Label> batch = empty.subspan(first, std::min(kClassesInABatch, empty.size() - first));
    std::vector<float> scores(candidates.labels.size() * batch.size());
    score_rows(candidates.table, found.structure.tables(found.statistics.select(batch), Estimate::kPredictive), scores,
               workers);
    for (size_t i = 0; i < batch.size(); ++i) {
      float greatest = 0;
      size_t best = SIZE_MAX;
      for (size_t row = 0; row < candidates.labels.size(); ++row) {
        const float log_share = scores[row * batch.size() + i] - candidates.fits[row];
        if (best != SIZE_MAX && log_share <= greatest) continue;
        if (candidates.held[candidates.labels[row]] < 2 || candidates.weight(row) == 0) continue;
        best = row;
        greatest = log_share;
      }
      claims.push_back({candidates.numbers.at(best), candidates.labels[best], batch[i]});
      --candidates.held[candidates.labels[best]];
      ++candidates.held[candidates.labels[best] = batch[i]];
    }
  }
  std::sort(claims.begin(), claims.end(), [](const RowMove& a, const RowMove& b) { return a.row < b.row; });
  return claims;
}

// Leaves the labels empty if every class wins a row by itself.
std::vector<RowMove> label_with_claims(const Shards& rows, SearchResult& found) {
  found.labels.clear();
  const ClassTables tables = found.structure.tables(found.statistics, Estimate::kPredictive, rows.workers());
  uint64_t count = std::max<uint64_t>(kRowsToClaimFrom, 2 * tables.classes);
  Claimable candidates(rows, count, tables);
  while (!candidates.suffice() && count < rows.rows()) candidates = Claimable(rows, count *= 4, tables);
  if (candidates.fill_every_class()) return {};

  std::vector<Label> labels(rows.local().rows());
  const Statistics counted = rows.label(tables, {.labels = labels}, rows.background().rounding);
  std::vector<Label> empty;
  for (Label k = 0; k < tables.classes; ++k) {
    if (counted.mass(k) <= 0) empty.push_back(k);
  }
  if (empty.empty()) return {};
  std::vector<RowMove> claims = choose_claims(std::move(candidates), found, empty, rows.workers());
  rows.apply(claims, labels);
  found.labels = std::move(labels);
  return claims;
}

Table rows_of(const Shards& rows, std::span<const RowMove> claims) {
  std::vector<uint64_t> numbers;
  for (const RowMove& claim : claims) numbers.push_back(claim.row);
  return rows.gather(numbers);
}

// A step of EM in which these rows are wholly in the classes that claim them.
void pin_rows(const Shards& rows, Message message, std::span<const RowMove> claims, SearchResult& found) {
  const Table pinned = rows_of(rows, claims);
  std::vector<Label> labels;
  for (const RowMove& claim : claims) labels.push_back(claim.to);
  Meter unused;
  Problem problem(rows.local(), rows.background(), found.structure, message, unused);
  problem.workers = rows.workers();
  problem.lasting_classes = found.statistics.classes();
  problem.e_pass = [&](const ClassTables& tables, const Summing& summing) {
    Expectation step = rows.expect(tables, summing);
    const Expectation unpinned = expect_rows(pinned, tables, summing, {}, rows.workers());
    const Statistics whole = count_rows(pinned, labels, tables.classes, summing, rows.workers());
    for (size_t k = 0; k < tables.classes; ++k) {
      step.statistics.add(k, unpinned.statistics.of(k), -1);
      step.statistics.add(k, whole.of(k));
    }
    step.entropy -= unpinned.entropy;
    return step;
  };
  Classification next = em_step(problem, found.structure, found.statistics);
  keep_classes(next, next.statistics.by_mass());
  found.length = message_length(rows.background(), next.structure, problem.costs(next), message, next.entropy).length;
  found.structure = std::move(next.structure);
  found.statistics = std::move(next.statistics);
}

}  // namespace

void claim_rows_for_empty_classes(const Shards& rows, Message message, SearchResult& found) {
  const std::vector<RowMove> claims = label_with_claims(rows, found);
  if (claims.empty()) return;
  const Table claimed = rows_of(rows, claims);
  std::vector<RowMove> pins;
  for (size_t i = 0; i < claims.size(); ++i) {
    if (found.statistics.mass(claims[i].to) < claimed.blocks()[0].weight(i) / 2) pins.push_back(claims[i]);
  }
  if (pins.empty()) return;
  pin_rows(rows, message, pins, found);
  label_with_claims(rows, found);
}

}  // namespace sortal
