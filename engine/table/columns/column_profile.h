// What the rows of weight above 0 hold in one column. It does not depend on how they were cut or shared out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/table/agreement.h"
#include "engine/table/staging/staging.h"

namespace sortal {

using TextCounts = std::unordered_map<std::string, uint64_t>;

struct ColumnProfile {
  ColumnProfile(const Staging& staging, size_t column);

  uint64_t cells_of(CellKind kind) const { return cells[static_cast<size_t>(kind)]; }
  uint64_t numeric_cells() const {
    return cells_of(CellKind::kNumber) + cells_of(CellKind::kLong) + cells_of(CellKind::kPadded);
  }
  uint64_t filled() const { return numeric_cells() + cells_of(CellKind::kWord); }
  // If so, the set holds only some of them.
  bool has_many_numbers() const;
  bool has_many_words() const;

  void write(MessageWriter& writer) const;
  void merge(MessageReader& reader);

  std::array<uint64_t, kCellKinds> cells{};
  std::vector<uint64_t> missing;  // By tag.
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
  bool whole = true;

  bool asked_as_names;
  std::unordered_set<double> numbers;
  TextCounts number_texts;  // Of kNumber cells.
  TextCounts words;         // Of the other filled cells. Numbers and single letters may have a count of 0.

  bool surely_many_words = false;
  bool has_quoted_na = false;
  double least_grouped = std::numeric_limits<double>::infinity();  // As in ColumnStager.

  // In the processes of lower rank.
  uint64_t filled_before = 0;
  uint64_t missing_before = 0;
};

// Profiles of these columns over all processes. The others' are left empty.
std::vector<ColumnProfile> profile_columns(const Staging& staging, const std::vector<Piece>& pieces,
                                           const std::vector<bool>& wanted, int threads, Collective& collective);

}  // namespace sortal
