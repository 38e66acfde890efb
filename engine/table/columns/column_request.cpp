#include "engine/table/columns/column_request.h"

#include <fmt/core.h>

#include <charconv>
#include <numeric>

#include "engine/table/csv_cell.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {

bool is_id_name(const std::string& name) {
  const std::string small = folded(name);
  for (const char* whole : {"uuid", "guid", "row_name", "rownames", "row.names", "unnamed: 0", "rowid", "userid"}) {
    if (small == whole) return true;
  }
  if (!small.ends_with("id")) return small.starts_with("id_");
  if (name.size() == 2) return true;
  const char before = name[name.size() - 3];
  return is_ascii(name) && (!is_ascii_letter(before) || (before >= 'a' && name[name.size() - 2] == 'I'));
}

ColumnFinder::ColumnFinder(const std::vector<std::string>& names) : names_(&names) {
  exact_.reserve(names.size());
  for (size_t column = 0; column < names.size(); ++column) exact_.emplace(names[column], column);
}

std::optional<size_t> ColumnFinder::find_name(const std::string& name) const {
  if (const auto found = exact_.find(composed(name)); found != exact_.end()) return found->second;
  if (const std::string_view bare = without_formula_guard(name); bare != name) return find_name(std::string(bare));
  for (size_t column = folded_.size(); column < names_->size(); ++column) {
    folded_.emplace(folded((*names_)[column]), column);
  }
  const auto [first, last] = folded_.equal_range(folded(name));
  if (first == last || std::next(first) != last) return std::nullopt;
  return first->second;
}

std::vector<size_t> ColumnFinder::find(const std::string& given, const char* option) const {
  if (const std::optional<size_t> column = find_name(given)) return {*column};
  const char* const end = given.data() + given.size();
  size_t first = 0;
  const char* next = std::from_chars(given.data(), end, first).ptr;
  size_t last = first;
  if (next + 1 < end && *next == '-') next = std::from_chars(next + 1, end, last).ptr;
  if (next != end || first < 1 || last < first || last > names_->size()) {
    throw UsageError(fmt::format("{}: there is no column {}. The columns are {}", spelled(option), shown(given),
                                 shown_list(*names_, 40)));
  }
  std::vector<size_t> columns(last - first + 1);
  std::iota(columns.begin(), columns.end(), first - 1);
  return columns;
}

size_t ColumnFinder::find_one(const std::string& given, const char* option) const {
  const std::vector<size_t> columns = find(given, option);
  if (columns.size() > 1) throw UsageError(fmt::format("{} takes one column, not {}", spelled(option), shown(given)));
  return columns.front();
}

Intake ColumnRequest::intake() const {
  if (use == ColumnUse::kSetAside) return Intake::kSkip;
  if (use == ColumnUse::kId) return Intake::kText;
  if (use == ColumnUse::kWeights) return Intake::kNumbers;
  return type == ColumnType::kCategorical || holds_lists ? Intake::kNames : Intake::kAny;
}

std::vector<std::string> named_columns(const ReadOptions& options) {
  std::vector<std::string> names = {options.id, options.weights};
  for (const auto* list : {&options.categorical, &options.real, &options.count, &options.ordinal, &options.counts_of,
                           &options.lists, &options.ignore, &options.describe, &options.labels})
    names.insert(names.end(), list->begin(), list->end());
  for (const auto& [name, step] : options.precision) names.push_back(name);
  std::erase(names, "");
  return names;
}

std::vector<ColumnRequest> requests_of(const std::vector<std::string>& names, const std::vector<Declared>& declared,
                                       const ReadOptions& options) {
  const ColumnFinder finder(names);
  std::vector<ColumnRequest> requests(names.size());
  std::vector<const char*> use_options(names.size());
  std::vector<const char*> type_options(names.size());
  const auto claim = [&](std::vector<const char*>& claims, size_t column, const char* option) -> ColumnRequest& {
    if (claims[column] != nullptr && claims[column] != option) {
      throw UsageError(fmt::format("the column {} is given to both {} and {}. Choose one", shown(names[column]),
                                   spelled(claims[column]), spelled(option)));
    }
    claims[column] = option;
    return requests[column];
  };
  const auto set_use = [&](const std::vector<std::string>& list, const char* option, ColumnUse use,
                           bool ColumnRequest::*mark = nullptr) {
    for (const std::string& given : list) {
      for (const size_t column : finder.find(given, option)) {
        claim(use_options, column, option).use = use;
        if (mark != nullptr) requests[column].*mark = true;
      }
    }
  };
  const auto set_type = [&](const std::vector<std::string>& list, const char* option, ColumnType type,
                            bool ColumnRequest::*mark = nullptr) {
    for (const std::string& given : list) {
      for (const size_t column : finder.find(given, option)) {
        // A mark only adds to the plain option for the same type.
        if (mark == nullptr || requests[column].type != type) claim(type_options, column, option).type = type;
        if (mark != nullptr) requests[column].*mark = true;
      }
    }
  };
  const auto set_one = [&](const std::string& given, const char* option, ColumnUse use) -> ColumnRequest& {
    ColumnRequest& request = claim(use_options, finder.find_one(given, option), option);
    request.use = use;
    return request;
  };

  set_type(options.categorical, "categorical", ColumnType::kCategorical);
  set_type(options.real, "real", ColumnType::kReal);
  set_type(options.count, "count", ColumnType::kCount);
  for (const std::string& given : options.lists) {
    for (const size_t column : finder.find(given, "lists")) claim(type_options, column, "lists").holds_lists = true;
  }
  set_type(options.ordinal, "ordinal", ColumnType::kCategorical, &ColumnRequest::ordered);
  set_type(options.counts_of, "counts-of", ColumnType::kCount, &ColumnRequest::part_of_total);
  set_use(options.ignore, "ignore", ColumnUse::kSetAside);
  set_use(options.describe, "describe", ColumnUse::kDescribed);
  set_use(options.covariates, "covariates", ColumnUse::kDescribed, &ColumnRequest::covariate);
  set_use(options.outcomes, "outcomes", ColumnUse::kDescribed, &ColumnRequest::outcome);
  if (!options.id.empty()) set_one(options.id, "id", ColumnUse::kId);
  if (!options.weights.empty()) set_one(options.weights, "weights", ColumnUse::kWeights);
  for (size_t label = 0; label < options.labels.size(); ++label) {
    ColumnRequest& request = set_one(options.labels[label], "class", ColumnUse::kLabel);
    request.type = ColumnType::kCategorical;
    request.label_number = label;
  }
  for (const auto& [given, step] : options.precision) {
    if (!(step > 0 && std::isfinite(step)))
      throw UsageError(fmt::format("{}: a step must be above 0", spelled("precision")));
    for (const size_t column : finder.find(given, "precision")) {
      requests[column].precision = step;
      requests[column].type = requests[column].type.value_or(ColumnType::kReal);
    }
  }
  for (size_t column = 0; column < names.size(); ++column) {
    ColumnRequest& request = requests[column];
    request.name = names[column];
    request.named_like_id = is_id_name(request.name);
    request.is_first = column == 0;
    if (request.use == ColumnUse::kShapes &&
        (declared[column] == Declared::kId || declared[column] == Declared::kDescription))
      request.use = declared[column] == Declared::kId && options.id.empty() ? ColumnUse::kId : ColumnUse::kDescribed;
    request.has_levels = declared[column] == Declared::kCategories || declared[column] == Declared::kLevels;
    request.keeps_all_values = declared[column] == Declared::kLevels &&
                               request.type.value_or(ColumnType::kCategorical) == ColumnType::kCategorical;
    if (const auto order = options.orders.find(request.name); order != options.orders.end())
      request.known_order = order->second;
    if (request.type || request.holds_lists) continue;
    if (declared[column] == Declared::kWeights && request.use == ColumnUse::kShapes && options.weights.empty()) {
      request.declared = Declared::kWeights;
      request.use = ColumnUse::kWeights;
    } else if (declared[column] == Declared::kIndex && request.use == ColumnUse::kShapes) {
      request.declared = Declared::kIndex;
    } else if (options.all_categorical && !request.prefers_numbers()) {
      request.type = ColumnType::kCategorical;
    } else if (request.has_levels && request.is_modelled()) {
      request.declared = Declared::kCategories;
      request.type = ColumnType::kCategorical;
    }
  }
  return requests;
}

}  // namespace sortal
