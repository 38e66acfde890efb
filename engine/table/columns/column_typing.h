// Decides each column's type. docs/input.md states the rules.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/table/column_info.h"
#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/columns/column_sample.h"
#include "kernels/rows/numeric_scale.h"

namespace sortal {

inline constexpr size_t kMostCategories = 12;  // So many whole numbers are categories if each occurs twice on average.

// Cells that a column cannot have. The message names the first: "PLACE: TEXT in column NAME" and then the complaint.
struct Refusal {
  std::function<bool(std::string_view text, Cell cell)> is_bad;
  std::string complaint;
  std::string spelling = {};  // Of the cell, if it is a number whose spelling matters and may not have been kept.
};

struct ColumnPlan {
  ColumnInfo info;
  std::optional<NumericScale> scale;
  SampleKind needs = SampleKind::kNone;  // If not kNone, the plan waits for `finish_plan`.
  std::optional<Refusal> refusal;
  std::vector<std::string> notes;
  std::vector<ColumnInfo> choices;  // The columns that stand for one of lists.
};

struct TypingOptions {
  bool missing_as_value = false;
  double mean_weight = 1;
  const Lexicon* lexicon = nullptr;
};

// False if most of the cells differ, as IDs, measurements and free text do, whatever type a frame gives them.
bool can_be_categories(const ColumnProfile& profile);

// All that the profile settles.
ColumnPlan start_plan(const ColumnRequest& request, const ColumnProfile& profile, const TypingOptions& options);
void finish_plan(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                 const ColumnSample& sample);

}  // namespace sortal
