// A plain twin of each vectorised kernel: one row and one class at a time, in doubles, with nothing fused or rounded.
// Tests take them as the truth, and the benchmark as the baseline.
#pragma once

#include <span>
#include <vector>

#include "kernels/rows/numeric_cells.h"
#include "kernels/simd/passes.h"
#include "kernels/simd/quadratic.h"

namespace sortal::twin {

Statistics count_rows(const Table& table, std::span<const Label> labels, size_t classes);

void best_classes(const Table& table, const ClassTables& tables, std::span<Label> labels);

// [row][class]. With `own` labels, each row is left out of its own class, under tables of kind kLeaveOneOut.
std::vector<double> score_rows(const Table& table, const ClassTables& tables, std::span<const Label> own = {});

// What label_rows() and list_memberships() report.
struct Memberships {
  std::vector<double> shares;  // [row][class]
  std::vector<double> fits;
};
Memberships weigh_rows(const Table& table, const ClassTables& tables);

// Without misfits.
Expectation expect_rows(const Table& table, const ClassTables& tables);

Statistics sum_by_score(const Table& table, const ClassTables& tables);

// At temperature 0, with no slack.
std::vector<RowMove> propose_moves(const Table& table, const ClassTables& tables, std::span<const Label> labels);

bool encode_numbers(const NumericScale& scale, std::span<const double> numbers, const NumericCells& cells);

// These take and give one row. A matrix is [output][input].
std::vector<double> project(std::span<const double> matrix, std::span<const double> cells);
// An empty matrix is the identity.
double squared_length(std::span<const double> matrix, std::span<const double> cells, std::span<const float> centre);
double log_one_plus(double factor, double value);
double student_score(const StudentTerm& term, double z);

double bell_score(const BellTerm& term, double square);
// The lower triangle L of a matrix L L', both stored as squares.
std::vector<double> cholesky(std::span<const double> symmetric, size_t size);

// Adds to the lower triangle alone.
void add_products(std::span<const double* const> vectors, const double* weights, size_t size, double* sums);

}  // namespace sortal::twin
