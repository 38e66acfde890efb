#include "engine/table/labelled/value_labels.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "engine/table/cells/lexicon.h"
#include "engine/table/cells/missing_marks.h"
#include "engine/table/cells/time_text.h"
#include "engine/table/columns/column_typing.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// SPSS gives a measure to every variable unasked, so with more unlabelled values than these it is not believed.
constexpr size_t kMostNominalCodes = 100;
constexpr size_t kMostOrdinalCodes = 32;

// A value that occurs. They sort as their program sorts them.
struct UsedCode {
  double number = 0;  // 0 for text.
  std::string text;
  std::string label;

  bool operator<(const UsedCode& other) const {
    return std::tie(number, text, label) < std::tie(other.number, other.text, other.label);
  }
};

std::set<UsedCode> used_codes(std::span<const LabelledColumn* const> parts) {
  std::set<UsedCode> codes;
  for (const LabelledColumn* column : parts) {
    std::unordered_set<double> cells;
    std::vector<bool> small(256);
    for (size_t row = 0; row < column->cells.size(); ++row) {
      const double cell = column->cells[row];
      if (cell >= 0 && cell < 256 && is_whole(cell)) {
        if (small[static_cast<size_t>(cell)]) continue;
        small[static_cast<size_t>(cell)] = true;
      }
      if (std::isnan(cell)) continue;
      // So many values are amounts, of which only the range and the labelled ones matter.
      if (cells.size() > UINT16_MAX && !column->labels.contains(cell)) continue;
      cells.insert(cell);
    }
    const std::map<double, std::string> labels = distinct_labels(*column);
    for (const double cell : cells) {
      const auto label = labels.find(cell);
      codes.insert({column->kind == LabelledColumn::Kind::kText ? 0 : cell, code_text(*column, cell),
                    label == labels.end() ? "" : label->second});
    }
  }
  return codes;
}

// A label with a number in it, such as "99 or more", caps the amounts.
std::vector<std::string> codes_apart(const std::set<UsedCode>& codes) {
  const auto is_bare = [](const UsedCode& code) { return code.label.empty(); };
  const double low = std::find_if(codes.begin(), codes.end(), is_bare)->number;
  const double high = std::find_if(codes.rbegin(), codes.rend(), is_bare)->number;
  std::vector<std::string> apart;
  for (const auto& [number, text, label] : codes) {
    if (label.empty() || std::any_of(label.begin(), label.end(), is_digit)) continue;
    const bool below = number < 0 && (low >= 0 || (number < low - 1 && is_missing_code(number)));
    if (below || (number > high + 1 && is_missing_code(-number))) apart.push_back(text);
  }
  return apart;
}

}  // namespace

std::string code_text(const LabelledColumn& column, double cell) {
  using enum LabelledColumn::Kind;
  if (column.kind == kText) return column.texts[static_cast<size_t>(cell)];
  if (column.kind == kFloat) return number_name(widen_as_written(static_cast<float>(cell)));
  if (column.kind == kDouble) return number_name(cell);
  return time_in_seconds_text(cell, column.kind != kClock, column.kind != kDate);
}

std::map<double, std::string> distinct_labels(const LabelledColumn& column) {
  std::map<double, std::string> labels;
  std::map<std::string, size_t> uses;
  for (const auto& [cell, written] : column.labels) {
    const std::string label(trimmed(written));
    if (label.empty() || label == code_text(column, cell)) continue;
    labels.emplace(cell, label);
    ++uses[folded(label)];
  }
  for (auto& [cell, label] : labels) {
    if (uses[folded(label)] > 1) label += fmt::format(" ({})", code_text(column, cell));
  }
  return labels;
}

VariableMeaning meaning_of(std::span<const LabelledColumn* const> parts) {
  using enum LabelledColumn::Measure;
  const LabelledColumn& first = *parts[0];
  if (first.is_weight) return {Declared::kWeights, {}, {}};
  const bool is_text = first.kind == LabelledColumn::Kind::kText;
  const bool has_labels = std::any_of(parts.begin(), parts.end(), [](auto* part) { return !part->labels.empty(); });
  if (first.kind > LabelledColumn::Kind::kText || (!has_labels && (is_text || first.measure == kOther))) return {};

  const std::set<UsedCode> codes = used_codes(parts);
  const size_t labelled = std::count_if(codes.begin(), codes.end(), [](auto& code) { return !code.label.empty(); });
  const bool whole = std::all_of(codes.begin(), codes.end(), [](auto& code) { return is_whole(code.number); });
  const bool ordinal = first.measure == kOrdinal && codes.size() <= kMostOrdinalCodes;
  VariableMeaning meaning;
  if (labelled == 0) {
    if (is_text || codes.empty()) return meaning;
    if (ordinal) meaning.levels.order = Levels::Order::kStated;
    if (ordinal || (first.measure == kNominal && whole && codes.size() <= kMostNominalCodes)) {
      meaning.declared = Declared::kCategories;
    }
    return meaning;
  }
  if (!is_text && 2 * labelled <= codes.size() && !ordinal && !(whole && codes.size() <= kMostCategories)) {
    meaning.likely_missing = codes_apart(codes);
    return meaning;
  }
  meaning.declared = Declared::kLevels;
  std::vector<std::string>& names = meaning.levels.lists.emplace_back();
  for (const UsedCode& code : codes) names.push_back(code.label.empty() ? code.text : code.label);
  const bool is_run =
      !is_text && whole && codes.rbegin()->number - codes.begin()->number + 1 == static_cast<double>(codes.size());
  if (first.measure == kOrdinal) {
    meaning.levels.order = Levels::Order::kStated;
  } else if (is_run && (first.measure != kNominal || codes.size() == 2)) {
    meaning.levels.order = Levels::Order::kPossible;
  }
  return meaning;
}

}  // namespace sortal
