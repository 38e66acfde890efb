// Passes over the rows of a table. No result depends on the workers, the blocks or the order of the rows.
// Arrays have one entry for each row of the table; an empty span is not wanted.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/base/parallel.h"
#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"
#include "kernels/simd/class_tables.h"
#include "kernels/simd/summing.h"

namespace sortal {

// The statistics of whole memberships. With no labels, every row is in class 0.
Statistics count_rows(const Table& table, std::span<const Label> labels, size_t classes, const Summing& summing,
                      const Workers& workers = {});

// The statistics of a block's rows as one class.
Statistics count_block(const Block& block, const Rounding& rounding);

// Each row's class of highest score; ties go to the lower number.
void best_classes(const Table& table, const ClassTables& tables, std::span<Label> labels, const Workers& workers = {});

// The scores themselves, [row][class]. This is for a batch of rows, never for a whole large table.
void score_rows(const Table& table, const ClassTables& tables, std::span<float> scores, const Workers& workers = {});

// A class whose score is this far below a row's best gets no membership: e^-16 is about the resolution of a float.
inline constexpr float kFullReach = 16;

struct RowResults {
  std::span<Label> labels = {};
  std::span<float> probability = {};  // Of the row's label.
  std::span<float> fit = {};          // The log of the sum over classes of exp(score).
  bool keep_labels = false;           // The labels are given, not chosen.
  // If given: for each class of the tables, the larger class that it is a part of. Labels and probabilities are then of
  // those, and `parts` gets each row's best part within its label.
  std::span<const Label> class_of = {};
  std::span<Label> parts = {};
};

// Labels each row. With a summing, also returns the statistics of those labels, or of the parts.
Statistics label_rows(const Table& table, const ClassTables& tables, const RowResults& results,
                      const Summing* summing = nullptr, const Workers& workers = {});

struct Share {
  uint32_t row = 0;
  Label label = 0;
  float share = 0;
};

// The memberships of at least this size, by row and then by class.
std::vector<Share> list_memberships(const Table& table, const ClassTables& tables, float least_share,
                                    const Workers& workers = {});

struct Misfit {
  uint64_t row = 0;
  float fit = 0;
  bool operator<(const Misfit& other) const { return fit != other.fit ? fit < other.fit : row < other.row; }
};

struct ExpectRequest {
  size_t misfits = 0;  // List this many of the rows that fit worst.
  // For each class, or empty: whether its rows go to the head of that list, however well they fit.
  std::vector<uint8_t> listed = {};
  float reach = kFullReach;  // Less is quicker, and lengthens the message by up to e^-reach a row and class.
};

struct Expectation {
  Statistics statistics;
  double entropy = 0;
  double fit = 0;               // The weighted sum of the rows' fits.
  std::vector<Misfit> misfits;  // The worst first.
};

// The statistics of fractional memberships: the E step of EM.
Expectation expect_rows(const Table& table, const ClassTables& tables, const Summing& summing,
                        const ExpectRequest& request = {}, const Workers& workers = {});

// For up to four classes: statistics in which each row's membership is its score itself, which may be negative.
Statistics sum_by_score(const Table& table, const ClassTables& tables, const Rounding& rounding);

struct RowMove {
  uint64_t row = 0;
  Label from = 0;
  Label to = 0;
};

struct ProposeRequest {
  float temperature = 0;  // At 0, each row proposes its best class. Above, it draws one.
  uint64_t seed = 0;
  float slack = 0;  // At temperature 0, also list the rows that another class comes this close to winning.
};

// The rows that would change class, in rising order, under tables of kind kLeaveOneOut.
std::vector<RowMove> propose_moves(const Table& table, const ClassTables& tables, std::span<const Label> labels,
                                   const ProposeRequest& request = {}, const Workers& workers = {});

}  // namespace sortal
