#include "engine/table/columns/cell_readings.h"

#include <algorithm>
#include <map>
#include <set>

#include "engine/table/cells/missing_marks.h"
#include "engine/table/cells/time_text.h"
#include "engine/table/cells/unit_text.h"
#include "engine/table/columns/column_sample.h"
#include "engine/table/columns/column_typing.h"
#include "engine/table/unicode.h"

namespace sortal {
namespace {

// The distinct words of a column, in order. For one that has too many to keep, those of a sample.
struct ColumnWords {
  ColumnWords() = default;
  ColumnWords(const Lexicon& lexicon, const ColumnProfile& profile, const std::vector<std::string>& sample) {
    const auto add = [&](const std::string& text) {
      if (lexicon.read(text).kind != CellKind::kWord) return;
      if (is_missing_mark(text)) return marks.push_back(text);
      others.emplace_back(text);
    };
    if (profile.has_many_words()) {
      std::for_each(sample.begin(), sample.end(), add);
    } else {
      for (const auto& [text, cells] : profile.words) add(text);
    }
    std::sort(marks.begin(), marks.end());
    marks.erase(std::unique(marks.begin(), marks.end()), marks.end());
  }

  std::vector<std::string> marks;
  std::vector<std::string_view> others;  // In no order.
};

// The unit of nearly all the words, if they would make a numeric column. A few doses, such as 5mg and 10mg, are names.
std::string common_unit(const ColumnWords& words, const ColumnProfile& profile, NumberStyle style, bool asked) {
  const size_t exceptions = words.others.size() / 10;
  std::vector<std::string_view> units;
  for (size_t word = 0; word < words.others.size(); ++word) {
    if (const std::string_view unit = unit_of(words.others[word]); !unit.empty()) units.push_back(unit);
    if (word + 1 - units.size() > exceptions) return {};
  }
  if (units.empty()) return {};
  std::sort(units.begin(), units.end());
  const std::string_view unit = units[units.size() / 2];
  size_t amounts = 0;
  bool whole = true;
  for (const std::string_view word : words.others) {
    const std::string bare = without_unit(word, unit);
    const std::optional<double> number = parse_number(bare, style);
    if (!number || looks_like_time(word)) continue;
    if (is_whole(*number) && bare.size() > 1 && bare[0] == '0' && is_digit(bare[1])) return {};  // A code, as 007A is.
    ++amounts;
    whole = whole && is_whole(*number);
  }
  if (amounts + exceptions < words.others.size() || !(asked || amounts > (whole ? kMostCategories : 2))) return {};
  // A bare number is taken to be in the unit too, unless the unit could be a factor: 800 beside 1.2k, or 0.5 beside
  // 50%.
  const double largest_bare = profile.numeric_cells() == 0 ? 0 : std::max(-profile.low, profile.high);
  const bool is_factor = std::set<std::string>{"k", "m", "b", "bn", "mn"}.contains(folded(unit));
  if (largest_bare > 0 && (is_factor || (unit == "%" && largest_bare <= 1))) return {};
  return asked || profile.numeric_cells() <= profile.cells_of(CellKind::kWord) ? std::string(unit) : "";
}

bool is_two_letter_code(std::string_view text) {
  return text.size() == 2 && std::all_of(text.begin(), text.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
}

bool holds_two_letter_codes(const ColumnWords& words, const ColumnProfile& profile) {
  const auto codes = static_cast<size_t>(std::count_if(words.others.begin(), words.others.end(), is_two_letter_code));
  return profile.numeric_cells() == 0 && codes > 1 && 10 * codes >= 9 * words.others.size();
}

// The marks that some column has among its numbers are that file's way to write missing, so they count in all columns.
void add_missing_marks(const std::vector<ColumnWords>& words, const std::vector<ColumnProfile>& profiles,
                       std::vector<CellReading>& readings) {
  constexpr size_t kMostStrayWords = 3;
  std::set<std::string> shown = {"\\N", "#NULL!"};  // These are never anything else.
  std::vector<bool> numeric(words.size());
  for (size_t column = 0; column < words.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    const size_t others = words[column].others.size();
    numeric[column] = !readings[column].unit.empty() ||
                      (profile.numeric_cells() > 0 &&
                       (others == 0 || (others <= kMostStrayWords && 2 * profile.numeric_cells() > profile.filled())));
    if (numeric[column]) shown.insert(words[column].marks.begin(), words[column].marks.end());
  }
  const bool lettered = std::any_of(shown.begin(), shown.end(), is_lettered_mark);
  for (size_t column = 0; column < words.size(); ++column) {
    const std::vector<std::string_view>& others = words[column].others;
    for (const std::string& mark : words[column].marks) {
      const bool known = shown.contains(mark) || (lettered && (mark == "." || is_lettered_mark(mark)));
      // Such as .c among the endings of files' names, or * among ratings.
      const auto is_akin = [&](std::string_view word) { return mark.size() <= 2 && word[0] == mark[0]; };
      if (numeric[column] || (known && std::none_of(others.begin(), others.end(), is_akin)))
        readings[column].missing.push_back(mark);
    }
  }
}

// The negative numbers of a column, unless one is not a code, and its two least other values.
struct LowEnd {
  void add(double number, uint64_t count) {
    if (number >= 0 && number < least[1] && number != least[0]) {
      least = {std::min(number, least[0]), std::max(number, least[0])};
    }
    if (!(number < 0) || has_other_negatives) return;
    cells += count;
    if (!codes.contains(number)) has_other_negatives = !is_missing_code(number);
    codes.insert(number);
  }

  // A small code such as -9 could be a measurement, unless the other values are packed much closer than it is to them.
  bool is_apart() const {
    if (has_other_negatives || codes.empty() || std::isinf(least[1])) return false;
    const double nearest = *codes.rbegin();
    return nearest < -9 || (*codes.begin() <= -9 && least[0] - nearest > 4 * (least[1] - least[0]));
  }

  std::set<double> codes;
  uint64_t cells = 0;
  bool has_other_negatives = false;
  std::array<double, 2> least = {INFINITY, INFINITY};
};

LowEnd find_low_end(const Staging& staging, const std::vector<Piece>& pieces, size_t column, Collective& collective) {
  LowEnd own;
  std::vector<double> scratch;
  for (const Piece& piece : pieces) {
    const std::span<const double> numbers = staging.numbers(piece, column, scratch);
    for (size_t row = 0; row < piece.rows && !own.has_other_negatives; ++row) {
      if (piece.counts(row)) own.add(numbers[row], 1);
    }
  }
  std::vector<double> values(own.codes.begin(), own.codes.end());
  values.insert(values.end(), own.least.begin(), own.least.end());
  LowEnd all;
  for (const auto& [cells, numbers] : gather_values(collective, std::pair(own.cells, values))) {
    for (const double number : numbers) all.add(number, 0);
    all.cells += cells;
  }
  return all;
}

void add_missing_codes(const Staging& staging, const std::vector<Piece>& pieces,
                       const std::vector<ColumnRequest>& requests, const std::vector<ColumnProfile>& profiles,
                       Collective& collective, std::vector<CellReading>& readings) {
  std::vector<std::pair<size_t, LowEnd>> candidates;
  std::map<double, uint64_t> cells;  // In the whole table: a code that recurs there may be alone in its column.
  for (size_t column = 0; column < requests.size(); ++column) {
    const ColumnProfile& profile = profiles[column];
    if (!requests[column].is_modelled() || !is_missing_code(profile.low)) continue;
    LowEnd end = find_low_end(staging, pieces, column, collective);
    if (!end.is_apart()) continue;
    for (const double code : end.codes) cells[code] += end.cells;
    candidates.emplace_back(column, std::move(end));
  }
  for (const auto& [column, end] : candidates) {
    if (cells[*end.codes.begin()] < 2) continue;
    for (const double code : end.codes) readings[column].missing.push_back(number_name(code));
  }
}

}  // namespace

std::vector<CellReading> find_cell_readings(const Staging& staging, const std::vector<Piece>& pieces,
                                            const std::vector<ColumnRequest>& requests,
                                            const std::vector<ColumnProfile>& profiles, bool find_missing, int threads,
                                            Collective& collective) {
  const size_t columns = requests.size();
  std::vector<SampleKind> needs(columns);
  for (size_t column = 0; column < columns; ++column) {
    if (requests[column].is_modelled() && profiles[column].has_many_words()) needs[column] = SampleKind::kTexts;
  }
  const std::vector<ColumnSample> samples = sample_columns(staging, pieces, profiles, needs, threads, collective);

  std::vector<CellReading> readings(columns);
  std::vector<ColumnWords> words(columns);
  for (size_t column = 0; column < columns; ++column) {
    const ColumnRequest& request = requests[column];
    const ColumnProfile& profile = profiles[column];
    if (!request.is_typed()) continue;
    words[column] = ColumnWords(staging.lexicon(), profile, samples[column].texts);
    if (request.type ? request.type != ColumnType::kCategorical : !request.named_like_id) {
      readings[column].unit = common_unit(words[column], profile, staging.lexicon().style(), request.type.has_value());
    }
    if (find_missing && profile.has_quoted_na && holds_two_letter_codes(words[column], profile)) {
      readings[column].na = NaReading::kValueIfQuoted;
    }
  }
  if (find_missing) {
    add_missing_marks(words, profiles, readings);
    add_missing_codes(staging, pieces, requests, profiles, collective, readings);
    for (size_t column = 0; column < columns; ++column) {
      std::vector<std::string>& missing = readings[column].missing;
      missing.insert(missing.end(), requests[column].likely_missing.begin(), requests[column].likely_missing.end());
      if (requests[column].keeps_all_values)
        readings[column] = {.missing = {}, .unit = {}, .na = NaReading::kAllAreValues};
    }
  }
  return readings;
}

CellReading cell_reading_of(const ColumnInfo& column, bool find_missing) {
  CellReading reading;
  reading.unit = column.unit;
  if (!find_missing) return reading;
  bool na_was_missing = false;
  for (const auto& [text, cells] : column.missing_texts) {
    na_was_missing |= text == "NA";
    if (is_missing_mark(text) || parse_number(text, {})) reading.missing.push_back(text);
  }
  if (std::find(column.values.begin(), column.values.end(), "NA") != column.values.end()) {
    reading.na = na_was_missing ? NaReading::kValueIfQuoted : NaReading::kValue;
  }
  const Lexicon usual(kDefaultMissing, {});
  const auto is_listed = [&](const std::string& value) {
    return value != "NA" && usual.read(value).kind == CellKind::kMissing;
  };
  if (std::any_of(column.values.begin(), column.values.end(), is_listed)) reading.na = NaReading::kAllAreValues;
  const auto is_number = [](const std::string& value) { return parse_number(value, {}).has_value(); };
  reading.marks_are_missing =
      column.type != ColumnType::kText && std::all_of(column.values.begin(), column.values.end(), is_number);
  return reading;
}

}  // namespace sortal
