#include "engine/table/columns/column_typing.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "engine/table/cells/time_text.h"
#include "engine/table/cells/unit_text.h"
#include "engine/table/columns/precision.h"
#include "engine/table/columns/value_names.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/rows/schema.h"

namespace sortal {
namespace {

constexpr size_t kAlwaysCategories = 5;  // So many whole numbers are categories in any table.
constexpr uint64_t kRowsToShowId = 10;   // Fewer values may all differ by chance.
constexpr size_t kMostRareValues = 50;   // More values than this, if they mostly differ, are free text.
constexpr double kStrayShare = 0.05;

void set_aside(ColumnInfo& info, ColumnType type, std::string reason) {
  info.type = type;
  info.use = ColumnUse::kSetAside;
  info.reason = std::move(reason);
  info.values.clear();
  info.missing_is_value = false;
}

void set_aside_as_constant(ColumnInfo& info) {
  if (info.filled == 0) return set_aside(info, ColumnType::kEmpty, "it is empty");
  set_aside(info, ColumnType::kConstant, "it has one value");
}

void set_aside_as_id(ColumnInfo& info) { set_aside(info, ColumnType::kId, "it looks like an ID"); }

bool is_error_word(std::string_view text) {
  const std::string word = folded(text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0));
  const bool spreadsheet_error = word.starts_with('#') && (word.ends_with('!') || word.ends_with('?') ||
                                                           word == "#n/a" || word.starts_with("###"));
  return spreadsheet_error || word == "inf" || word == "infinity" || word == "\u221E";
}

// As accountants write them: (12.50) or 12.50-.
bool is_negative_amount(std::string_view text, NumberStyle style) {
  if (text.starts_with('(') && text.ends_with(')'))
    return parse_number(text.substr(1, text.size() - 2), style).has_value();
  return text.ends_with('-') && parse_number(text.substr(0, text.size() - 1), style).has_value();
}

bool is_sentence(std::string_view text) { return text.size() > 64 || std::count(text.begin(), text.end(), ' ') > 2; }

template <class Texts, class Test>
bool nearly_all(const Texts& texts, Test test) {
  size_t exceptions = texts.size() / 10;
  return !texts.empty() &&
         std::all_of(texts.begin(), texts.end(), [&](auto& t) { return test(t) || exceptions-- > 0; });
}

// Says so if the texts are many numbers with one unit, which the user would expect to be modelled as numbers.
std::optional<std::string> complaint_of_unit(std::span<const std::string> texts) {
  if (texts.size() <= kMostCategories) return {};
  const std::string_view unit = unit_of(texts[texts.size() / 2]);
  if (unit.empty() || !nearly_all(texts, [&](const std::string& text) { return unit_of(text) == unit; })) return {};
  return fmt::format("holds numbers with the unit {} and others without it (write them alike to model them as numbers)",
                     shown(unit));
}

class Planner {
 public:
  Planner(const ColumnRequest& request, const ColumnProfile& profile, const TypingOptions& options, ColumnPlan& plan)
      : request_(request), profile_(profile), options_(options), plan_(plan), info_(plan.info) {}

  void plan() {
    if (request_.declared == Declared::kIndex)
      return set_aside(info_, ColumnType::kId, "it is the index of a pandas frame");
    if (request_.type == ColumnType::kCategorical) return plan_asked_categories();
    if (request_.type) return plan_asked_numbers();
    if (info_.filled == 0) return set_aside_as_constant(info_);
    if (request_.prefers_numbers() && words() == 0) return plan_asked_numbers();
    if (holds_row_numbers()) return set_aside_as_id(info_);
    if (!request_.named_like_id && has_stray_words()) return refuse_words();
    const bool codes = profile_.cells_of(CellKind::kPadded) > 0 ||
                       2 * profile_.cells_of(CellKind::kLong) > info_.filled ||
                       (request_.named_like_id && profile_.whole);
    if (words() > 0 || (codes && profile_.whole)) return plan_names();
    if (has_few_numbers()) return make_categorical(true);
    plan_.needs = SampleKind::kNumbers;
  }

 private:
  uint64_t words() const { return profile_.cells_of(CellKind::kWord); }

  // R and pandas write the numbers of the rows first, under a blank name. Those of a subset have gaps, and those of
  // stacked frames repeat.
  bool holds_row_numbers() const {
    if (!request_.is_first || !request_.is_unnamed || info_.missing > 0 || words() > 0) return false;
    const size_t distinct = profile_.numbers.size();
    return profile_.whole && profile_.low >= 0 && (distinct == info_.filled || distinct > kMostCategories);
  }

  bool has_few_numbers() const {
    const size_t distinct = profile_.numbers.size();
    if (distinct <= 2) return true;
    if (!profile_.whole || distinct > kMostCategories) return false;
    if (distinct == info_.filled && distinct >= kRowsToShowId) return false;
    return distinct <= kAlwaysCategories || 2.0 * distinct <= info_.filled * std::max(options_.mean_weight, 1.0);
  }

  // Whether this is a column of numbers with a few words that do not belong, and not one of names.
  bool has_stray_words() const {
    if (words() == 0 || profile_.numeric_cells() == 0 || profile_.has_many_words()) return false;
    if (profile_.cells_of(CellKind::kPadded) > 0 && profile_.whole) return false;
    if (words() <= profile_.numeric_cells() && std::any_of(profile_.words.begin(), profile_.words.end(),
                                                           [](auto& word) { return is_error_word(word.first); })) {
      return true;
    }
    if (!info_.unit.empty()) return true;
    if (words() == 1 && profile_.numeric_cells() >= (profile_.whole ? 4 : 2)) return true;
    if (has_few_numbers()) return false;
    return words() <= kStrayShare * info_.filled || profile_.words.size() <= 3 ||
           nearly_all(profile_.words,
                      [&](auto& word) { return is_negative_amount(word.first, options_.lexicon->style()); });
  }

  void refuse_words() {
    plan_.refusal = {[](std::string_view, Cell cell) { return cell.kind == CellKind::kWord; },
                     fmt::format("is not a number, as the rest of the column is. Correct it; or give it to {} if it "
                                 "means missing; or give the column to {} or {}",
                                 spelled("missing"), spelled("categorical"), spelled("ignore"))};
  }

  void plan_asked_numbers() {
    if (words() > 0) return refuse_words();
    if (profile_.numbers.size() < 2) return set_aside_as_constant(info_);
    if (request_.type == ColumnType::kCount && (!profile_.whole || profile_.low < 0)) {
      plan_.refusal = {[](std::string_view, Cell cell) { return cell.number < 0 || !is_whole(cell.number); },
                       fmt::format("is not a count: a whole number, 0 or more. Correct it, or give the column to {}",
                                   spelled("real"))};
    }
    if (request_.part_of_total && request_.use == ColumnUse::kShapes && info_.missing > 0) {
      throw InputError(
          fmt::format("{}: the column {} has missing cells, so their rows have no total. Write 0 where "
                      "nothing was counted, or leave those rows out",
                      spelled("counts-of"), shown(info_.name)));
    }
    plan_.needs = SampleKind::kNumbers;
  }

  void plan_asked_categories() {
    if (!profile_.has_many_words() && !profile_.has_many_numbers()) make_categorical(request_.in_matrix);
    if (profile_.has_many_words() || profile_.has_many_numbers() || info_.values.size() > kMaxValues) {
      throw InputError(fmt::format(
          "the column {} has more distinct values than the limit of {} for categories. Give it to {}, {} or {}",
          shown(info_.name), kMaxValues, spelled("real"), spelled("id"), spelled("ignore")));
    }
  }

  void plan_names() {
    if (!profile_.has_many_words() && !profile_.has_many_numbers()) {
      make_categorical(false);
      const size_t distinct = info_.values.size() - (info_.missing_is_value ? 1 : 0);
      if (info_.use == ColumnUse::kSetAside) return;
      if (nearly_all(std::span(info_.values).first(distinct), looks_like_time)) {
        plan_.notes.clear();
        return set_aside(info_, ColumnType::kTimestamp, "it holds dates or times");
      }
      const bool all_differ = distinct == info_.filled && (distinct >= kRowsToShowId || request_.named_like_id);
      const bool most_differ =
          2 * distinct > info_.filled &&
          (distinct > kMostRareValues || (distinct >= kRowsToShowId && nearly_all(info_.values, is_sentence)));
      if (!all_differ && !most_differ && info_.values.size() <= kMaxValues) return note_mixture();
    }
    plan_.notes.clear();
    plan_.needs = SampleKind::kTexts;
  }

  void note_mixture() {
    if (const std::optional<std::string> complaint = complaint_of_unit(info_.values)) {
      plan_.notes.push_back(fmt::format("The column {} is read as categories: it {}.", shown(info_.name), *complaint));
    }
    if (words() == 0 || profile_.numeric_cells() < words()) return;
    std::vector<std::string> examples;
    std::copy_if(info_.values.begin(), info_.values.end(), std::back_inserter(examples), [&](const std::string& value) {
      return value != kMissingValueName && options_.lexicon->read(value).kind == CellKind::kWord;
    });
    plan_.notes.push_back(
        fmt::format("The column {} has words among its numbers ({}), so its values are categories. If the words mean "
                    "missing, give them to {}.",
                    shown(info_.name), shown_list(examples, 3), spelled("missing")));
  }

  void make_categorical(bool by_size) {
    ValueNames names = name_values(profile_, by_size);
    info_.type = ColumnType::kCategorical;
    info_.values = std::move(names.values);
    info_.missing_is_value =
        options_.missing_as_value && info_.missing > 0 && !request_.ordered && request_.is_modelled();
    if (info_.missing_is_value) info_.values.emplace_back(kMissingValueName);
    if (info_.values.size() < 2 && request_.is_modelled()) return set_aside_as_constant(info_);
    if (!names.merged.empty()) {
      plan_.notes.push_back(
          fmt::format("In the column {}, spellings that differ only in case or form are one value: {}.",
                      shown(info_.name), shown_list(names.merged)));
    }
    if (!names.kept_apart.empty()) {
      plan_.notes.push_back(
          fmt::format("In the column {}, values that are nearly alike were kept apart: {}. If "
                      "they mean the same, write them alike.",
                      shown(info_.name), shown_list(names.kept_apart)));
    }
  }

  const ColumnRequest& request_;
  const ColumnProfile& profile_;
  const TypingOptions& options_;
  ColumnPlan& plan_;
  ColumnInfo& info_;
};

bool is_nearly_full(const ColumnInfo& info) { return info.missing <= info.filled / 9; }

// Such as patient, case_no or AccountNumber.
bool is_name_of_a_serial(const std::string& name) {
  size_t start = name.size();
  while (start > 0 && is_ascii_letter(name[start - 1]) &&
         !(start < name.size() && name[start] < 'a' && name[start - 1] >= 'a')) {
    --start;
  }
  const std::string word = folded(name.substr(start));
  if (start > 0 && (word == "no" || word == "nr" || word == "number" || word == "code" || word == "key")) return true;
  for (const char* whole : {"no", "no.", "nr", "#", "key", "index", "row", "serial", "record", "case", "subject",
                            "patient", "participant", "respondent", "customer", "account", "seqn"}) {
    if (folded(name) == whole) return true;
  }
  return false;
}

// What is left of the numbers 1, 2, 3 and so on when rows are dropped at random.
bool is_thinned_count(const std::vector<double>& sample, double high) {
  const auto size = static_cast<double>(sample.size());
  for (size_t i = 0; i < sample.size(); ++i) {
    if (std::fabs(sample[i] / high - (static_cast<double>(i) + 0.5) / size) > 1.6 / std::sqrt(size)) return false;
  }
  return std::is_sorted(sample.begin(), sample.end()) && sample.front() <= 5 * high / size;
}

// Whole numbers that all differ are an ID if they are too close together to differ by chance, or are long and begin
// alike, or are named so. To be in order is not enough, since a table may be sorted by any amount.
bool numbers_are_ids(const ColumnInfo& info, const ColumnRequest& request, const ColumnProfile& profile,
                     const std::vector<double>& sample, size_t distinct, double step) {
  constexpr double kEightDigits = 1e7;
  constexpr double kMostThinning = 20;
  const auto cells = static_cast<double>(info.filled);
  const double places = (profile.high - profile.low) / step + 1;
  if (!profile.whole || distinct < sample.size() || info.filled < kRowsToShowId || !is_nearly_full(info)) return false;
  if (places < cells || !info.unit.empty()) return false;
  const double expected_ties = 0.5 * static_cast<double>(sample.size() * sample.size()) / places;
  if (places == cells || expected_ties > 12 || is_name_of_a_serial(info.name)) return true;
  if (profile.low >= kEightDigits && profile.high < 1.1 * profile.low) return true;
  return request.is_first && profile.high <= kMostThinning * cells && is_thinned_count(sample, profile.high);
}

// The sums of the standard values must give the sum of the counts, so none may be a spike or be squeezed.
void keep_every_count(NumericScale& scale) {
  const NumericScale before = scale;
  if (scale.spike) scale.ties.insert(std::ranges::upper_bound(scale.ties, *scale.spike), *scale.spike);
  scale.spike.reset();
  scale.spread = std::max(scale.spread, scale.range.high / kLinearSpreads);
  scale.width *= before.spread / scale.spread;
  scale.grain *= before.spread / scale.spread;
  for (float& cut : scale.cuts) cut = static_cast<float>(scale.standard(before.value_of(cut)));
}

void finish_numbers(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                    const ColumnSample& sample) {
  std::vector<WeightedValue> distinct = distinct_values(sample.numbers, sample.weights);
  const size_t sampled_values = distinct.size();
  // A sample of one or two values says nothing of the step between the values that it missed.
  const bool too_few = sampled_values < std::min<size_t>(profile.numbers.size(), 5);
  if (sampled_values < 2) distinct = {{profile.low, 1}, {profile.high, 1}};
  double step = too_few && profile.whole ? 1 : precision_of(distinct);
  if (!request.type && !request.prefers_numbers() &&
      numbers_are_ids(plan.info, request, profile, sample.numbers, sampled_values, step)) {
    return set_aside_as_id(plan.info);
  }
  const bool counts =
      request.type ? request.type == ColumnType::kCount : profile.whole && profile.low >= 0 && step == 1;
  step = request.precision.value_or(counts ? 1 : step);
  plan.info.type = counts ? ColumnType::kCount : ColumnType::kReal;

  std::vector<double> values;
  std::vector<double> weights;
  for (const WeightedValue& item : distinct) {
    values.push_back(item.value);
    weights.push_back(item.weight);
  }
  plan.scale = settle_scale({profile.low, profile.high, step, counts && step == 1}, values, weights);
  if (request.part_of_total) keep_every_count(*plan.scale);
}

void finish_texts(ColumnInfo& info, const ColumnRequest& request, const ColumnProfile& profile,
                  const std::vector<std::string>& sample) {
  if (nearly_all(sample, looks_like_time)) return set_aside(info, ColumnType::kTimestamp, "it holds dates or times");
  if (const std::optional<std::string> complaint = complaint_of_unit(sample); complaint && !request.named_like_id) {
    return set_aside(info, ColumnType::kText, "it " + *complaint);
  }
  const bool all_differ = std::unordered_set<std::string_view>(sample.begin(), sample.end()).size() == sample.size();
  const auto is_short = std::not_fn(is_sentence);
  const bool may_be_id = profile.whole || request.named_like_id || profile.numeric_cells() < info.filled / 4;
  if (request.named_like_id || (all_differ && may_be_id && is_nearly_full(info) && nearly_all(sample, is_short))) {
    return set_aside_as_id(info);
  }
  if (profile.cells_of(CellKind::kWord) == 0) {
    return set_aside(info, ColumnType::kText,
                     fmt::format("it holds many codes of digits ({} takes them as numbers)", spelled("real")));
  }
  if (profile.numeric_cells() >= info.filled / 4 && profile.numeric_cells() > 0) {
    return set_aside(info, ColumnType::kText,
                     fmt::format("it mixes many numbers and words ({} shows the first word)", spelled("real")));
  }
  set_aside(info, ColumnType::kText, "it is free text, or has too many values");
}

}  // namespace

bool can_be_categories(const ColumnProfile& profile) {
  const uint64_t distinct = profile.words.size() + profile.numbers.size();
  if (profile.has_many_words() || profile.has_many_numbers() || distinct >= kMaxValues) return false;
  const uint64_t rows = profile.filled() + profile.cells_of(CellKind::kMissing);
  return distinct < rows && distinct <= std::max<uint64_t>(kMostRareValues, rows / 2);
}

ColumnPlan start_plan(const ColumnRequest& request, const ColumnProfile& profile, const TypingOptions& options) {
  ColumnPlan plan;
  ColumnInfo& info = plan.info;
  info.name = request.name;
  info.use = request.use;
  info.number = request.label_number;
  info.ordered = request.ordered;
  info.part_of_total = request.part_of_total;
  info.covariate = request.covariate;
  info.outcome = request.outcome;
  if (request.use == ColumnUse::kSetAside) {
    info.reason = "it was given as a column to ignore";
    return plan;
  }
  info.unit = options.lexicon->unit();
  info.filled = profile.filled();
  info.missing = profile.cells_of(CellKind::kMissing);
  if (!request.is_typed()) {
    info.type = request.use == ColumnUse::kId ? ColumnType::kId : ColumnType::kReal;
    return plan;
  }
  for (size_t tag = 1; tag < profile.missing.size(); ++tag) {
    if (profile.missing[tag] == 0) continue;
    info.missing_texts.emplace_back(options.lexicon->missing_texts()[tag], profile.missing[tag]);
  }
  Planner(request, profile, options, plan).plan();
  return plan;
}

void finish_plan(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                 const ColumnSample& sample) {
  if (plan.needs == SampleKind::kNumbers) finish_numbers(plan, request, profile, sample);
  if (plan.needs == SampleKind::kTexts) finish_texts(plan.info, request, profile, sample.texts);
}

}  // namespace sortal
