#include "kernels/simd/scalar_twins.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace sortal::twin {

namespace {

void add_row(const Block& block, size_t row, double share, std::span<double> sums) {
  const double weight = share * block.weight(row);
  sums[0] += weight;
  for (const CategoricalFeature& feature : block.schema().categorical()) {
    const uint32_t code = block.code(feature, row);
    if (code == feature.values) continue;
    sums[feature.slot + code] += weight;
    sums[feature.slot + feature.values] += weight;
  }
  for (const RealFeature& feature : block.schema().real()) {
    const double z = block.number(feature, row);
    if (std::isnan(z)) continue;
    sums[feature.slot] += weight;
    sums[feature.slot + 1] += weight * z;
    sums[feature.slot + 2] += weight * z * z;
  }
}

// Calls visit(block, row in the block, row in the table).
template <class Visit>
void for_each_row(const Table& table, Visit visit) {
  size_t number = 0;
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row) visit(block, row, number++);
  }
}

class PlainScorer {
 public:
  explicit PlainScorer(const ClassTables& tables)
      : tables_(&tables), starts_(tables.features.size()), scores_(tables.classes) {}

  std::vector<double>& score(const Block& block, size_t row) {
    for (size_t i = 0; i < starts_.size(); ++i) {
      const CategoricalFeature& feature = block.schema().categorical()[tables_->features[i]];
      starts_[i] = (feature.slot + block.code(feature, row)) * tables_->lanes;
    }
    for (size_t k = 0; k < scores_.size(); ++k) scores_[k] = tables_->base[k] + sum_of(tables_->entries, k);
    for (const ClassTables::RealTerm& term : tables_->real) {
      const double z = block.number(block.schema().real()[term.feature], row);
      for (size_t k = 0; k < scores_.size() && !std::isnan(z); ++k) {
        const double line = z * term.slope[k] + term.shift[k];
        scores_[k] += term.constant[k] + (term.squared ? -line * line : line);
      }
    }
    return scores_;
  }

  std::vector<double>& score_left_out(const Block& block, size_t row, Label own) {
    score(block, row);
    scores_[own] += tables_->own_base[own] + sum_of(tables_->own_entries, own);
    return scores_;
  }

 private:
  double sum_of(const std::vector<int32_t>& entries, size_t k) const {
    int64_t sum = 0;
    for (const size_t start : starts_) sum += entries[start + k];
    return static_cast<double>(sum) * tables_->unit;
  }

  const ClassTables* tables_;
  std::vector<size_t> starts_;
  std::vector<double> scores_;
};

Label highest(const std::vector<double>& scores) {
  return static_cast<Label>(std::max_element(scores.begin(), scores.end()) - scores.begin());
}

// Turns scores into shares, and returns the fit.
double normalise(std::vector<double>& scores) {
  const double top = scores[highest(scores)];
  double sum = 0;
  for (double& score : scores) {
    score = std::exp(score - top);
    sum += score;
  }
  for (double& score : scores) score /= sum;
  return top + std::log(sum);
}

}  // namespace

Statistics count_rows(const Table& table, std::span<const Label> labels, size_t classes) {
  Statistics statistics(classes, table.schema().slots());
  for_each_row(table, [&](const Block& block, size_t row, size_t number) {
    add_row(block, row, 1, statistics.of(labels[number]));
  });
  return statistics;
}

void best_classes(const Table& table, const ClassTables& tables, std::span<Label> labels) {
  PlainScorer scorer(tables);
  for_each_row(table, [&](const Block& block, size_t row, size_t number) {
    labels[number] = highest(scorer.score(block, row));
  });
}

std::vector<double> score_rows(const Table& table, const ClassTables& tables, std::span<const Label> own) {
  PlainScorer scorer(tables);
  std::vector<double> all;
  for_each_row(table, [&](const Block& block, size_t row, size_t number) {
    const std::vector<double>& scores =
        own.empty() ? scorer.score(block, row) : scorer.score_left_out(block, row, own[number]);
    all.insert(all.end(), scores.begin(), scores.end());
  });
  return all;
}

Memberships weigh_rows(const Table& table, const ClassTables& tables) {
  PlainScorer scorer(tables);
  Memberships all;
  for_each_row(table, [&](const Block& block, size_t row, size_t) {
    std::vector<double>& shares = scorer.score(block, row);
    all.fits.push_back(normalise(shares));
    all.shares.insert(all.shares.end(), shares.begin(), shares.end());
  });
  return all;
}

Expectation expect_rows(const Table& table, const ClassTables& tables) {
  PlainScorer scorer(tables);
  Expectation result;
  result.statistics = Statistics(tables.classes, table.schema().slots());
  for_each_row(table, [&](const Block& block, size_t row, size_t) {
    std::vector<double>& shares = scorer.score(block, row);
    result.fit += block.weight(row) * normalise(shares);
    for (size_t k = 0; k < shares.size(); ++k) {
      if (shares[k] == 0) continue;
      result.entropy -= block.weight(row) * shares[k] * std::log(shares[k]);
      add_row(block, row, shares[k], result.statistics.of(k));
    }
  });
  return result;
}

Statistics sum_by_score(const Table& table, const ClassTables& tables) {
  PlainScorer scorer(tables);
  Statistics statistics(tables.classes, table.schema().slots());
  for_each_row(table, [&](const Block& block, size_t row, size_t) {
    const std::vector<double>& scores = scorer.score(block, row);
    for (size_t k = 0; k < scores.size(); ++k) add_row(block, row, scores[k], statistics.of(k));
  });
  return statistics;
}

std::vector<RowMove> propose_moves(const Table& table, const ClassTables& tables, std::span<const Label> labels) {
  PlainScorer scorer(tables);
  std::vector<RowMove> moves;
  for_each_row(table, [&](const Block& block, size_t row, size_t number) {
    const Label best = highest(scorer.score_left_out(block, row, labels[number]));
    if (best != labels[number]) moves.push_back({number, labels[number], best});
  });
  return moves;
}

bool encode_numbers(const NumericScale& scale, std::span<const double> numbers, const NumericCells& cells) {
  bool any_missing = false;
  for (size_t row = 0; row < numbers.size(); ++row) {
    const bool missing = std::isnan(numbers[row]);
    const bool apart = missing || numbers[row] == scale.spike;
    const float standard = apart ? NAN : static_cast<float>(scale.standard(numbers[row]));
    const size_t bin = std::upper_bound(scale.cuts.begin(), scale.cuts.end(), standard) - scale.cuts.begin();
    cells.linear[row] = standard;
    cells.bins[row] = static_cast<uint8_t>(missing ? scale.bins() : apart ? scale.bins() - 1 : bin);
    if (scale.has_log) cells.logarithm[row] = apart ? NAN : static_cast<float>(scale.standard_logarithm(numbers[row]));
    if (scale.spike) cells.flag[row] = missing ? 2 : apart ? 1 : 0;
    any_missing = any_missing || missing;
  }
  return any_missing;
}

std::vector<double> project(std::span<const double> matrix, std::span<const double> cells) {
  std::vector<double> projected(matrix.size() / cells.size());
  for (size_t output = 0; output < projected.size(); ++output)
    projected[output] = std::inner_product(cells.begin(), cells.end(), &matrix[output * cells.size()], 0.0);
  return projected;
}

double squared_length(std::span<const double> matrix, std::span<const double> cells, std::span<const float> centre) {
  std::vector<double> gap(cells.size());
  for (size_t i = 0; i < gap.size(); ++i) gap[i] = cells[i] - centre[i];
  if (!matrix.empty()) gap = project(matrix, gap);
  return std::inner_product(gap.begin(), gap.end(), gap.begin(), 0.0);
}

double log_one_plus(double factor, double value) { return std::log1p(factor * value); }

double bell_score(const BellTerm& term, double square) {
  if (std::isnan(square)) return 0;
  return term.peak -
         term.power * (term.spread > 0 ? log_one_plus(term.spread, square + term.doubt) : square + term.doubt);
}

std::vector<double> cholesky(std::span<const double> symmetric, size_t size) {
  std::vector<double> lower(size * size);
  for (size_t i = 0; i < size; ++i) {
    for (size_t j = 0; j <= i; ++j) {
      double rest = symmetric[i * size + j];
      for (size_t k = 0; k < j; ++k) rest -= lower[i * size + k] * lower[j * size + k];
      lower[i * size + j] = i == j ? std::sqrt(rest) : rest / lower[j * size + j];
    }
  }
  return lower;
}

double student_score(const StudentTerm& term, double z) {
  const double line = z * term.slope + term.shift;
  return std::isnan(z) ? 0 : term.constant - term.power * std::log(term.floor + line * line);
}

void add_products(std::span<const double* const> vectors, const double* weights, size_t size, double* sums) {
  for (size_t row = 0; row < vectors.size(); ++row) {
    for (size_t i = 0; i < size; ++i) {
      for (size_t j = 0; j <= i; ++j) sums[product_place(i, j)] += weights[row] * vectors[row][i] * vectors[row][j];
    }
  }
}

}  // namespace sortal::twin
