#include "engine/table/columns/choice_lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/table/cells/list_text.h"
#include "engine/table/columns/value_names.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kMostChoicesFound = 64;
constexpr size_t kMostChoicesAsked = 1000;
constexpr size_t kMostRareChoices = 3;  // More items that do not recur are what people typed under "Other".

// The distinct texts of a column, or those of its sample if it has too many. None if no text has a separator.
std::vector<std::string> texts_with_separators(const ColumnProfile& profile, const ColumnSample& sample,
                                               const Lexicon& lexicon) {
  std::vector<std::string_view> texts(sample.texts.begin(), sample.texts.end());
  std::vector<std::string> numbers;
  if (!profile.has_many_words() && !profile.has_many_numbers()) {
    texts.clear();
    for (const auto& [text, cells] : profile.words) texts.emplace_back(text);
    for (const auto& [text, cells] : profile.number_texts) texts.emplace_back(text);
  } else if (lexicon.style().decimal_mark == ',' && profile.low >= 0 && profile.high < 100) {
    for (const double number : sample.numbers) numbers.push_back(lexicon.text_of(number));
    texts.insert(texts.end(), numbers.begin(), numbers.end());
  }
  const auto has_separator = [](std::string_view text) { return text.find_first_of(";|,") != std::string_view::npos; };
  if (std::none_of(texts.begin(), texts.end(), has_separator)) return {};
  std::sort(texts.begin(), texts.end());
  return {texts.begin(), std::unique(texts.begin(), texts.end())};
}

// The texts of a column, taken as lists with one separator.
class Combinations {
 public:
  Combinations(const std::vector<std::string>& texts, std::string_view separator) : separator_(separator) {
    std::set<std::vector<std::string>> sets;
    for (const std::string& text : texts) {
      if (items_.size() > 4 * kMostChoicesAsked) break;  // It is free text.
      const std::vector<std::string_view> written = items_of(text, separator);
      std::vector<std::string> items(written.size());
      std::transform(written.begin(), written.end(), items.begin(), folded);
      for (size_t place = 0; place < items.size(); ++place) {
        Item& item = items_[items[place]];
        if (item.text.empty()) item.text = composed(written[place]);
        item.leads |= place + 1 < items.size();
        item.follows |= place > 0;
        item.stands_alone |= items.size() == 1;
      }
      rises_ &= std::is_sorted(written.begin(), written.end(),
                               [](auto a, auto b) { return std::pair(a.size(), a) < std::pair(b.size(), b); });
      lengths_.insert(items.size());
      std::sort(items.begin(), items.end());
      repeats_ |= std::adjacent_find(items.begin(), items.end()) != items.end();
      if (!sets.insert(items).second) continue;
      for (const std::string& item : items) items_[item].sets.push_back(sets.size());
    }
    sets_ = sets.size();
    reordered_ = texts.size() > sets_ + sets_ / 4;
  }

  std::string_view separator() const { return separator_; }
  bool has_lists() const { return *lengths_.rbegin() > 1; }

  // A few items recur in more combinations than there are items. The parts of "Lyon, FR" or "red, small" keep to their
  // places, and in a ranking or a route the order is the answer.
  bool is_plain() const {
    size_t choices = 0;
    size_t roaming = 0;
    size_t uses = 0;
    for (const auto& [key, item] : items_) {
      choices += item.recurs();
      roaming += item.recurs() && item.leads && item.follows;
      uses += item.recurs() ? item.sets.size() : 0;
    }
    const size_t rare = items_.size() - choices;
    return choices > 2 && choices <= kMostChoicesFound && !repeats_ && sets_ >= items_.size() + 2 &&
           4 * roaming >= choices && uses >= 4 * rare && (lengths_.size() > 1 || !reordered_);
  }

  // Pairs of codes in rising order, each of which is also chosen alone. Measurements are seldom like that.
  bool is_pairs_of_codes() const {
    const auto alone = std::count_if(items_.begin(), items_.end(), [](auto& one) { return one.second.stands_alone; });
    return rises_ && 4 * static_cast<size_t>(alone) >= 3 * items_.size();
  }

  // An item that is in the same combinations as another is the rest of its text, as in "Bus, tram or metro".
  std::vector<std::string> choices(bool all, std::vector<std::string>& left_out) const {
    const auto rare = std::count_if(items_.begin(), items_.end(), [](auto& one) { return !one.second.recurs(); });
    std::set<std::vector<size_t>> seen;
    std::vector<std::string> choices;
    for (const auto& [key, item] : items_) {
      if (!all && !item.recurs() && static_cast<size_t>(rare) > kMostRareChoices) {
        left_out.push_back(item.text);
      } else if (all || seen.insert(item.sets).second) {
        choices.push_back(item.text);
      }
    }
    return choices;
  }

 private:
  struct Item {
    bool recurs() const { return sets.size() > 1; }

    std::string text;
    std::vector<size_t> sets;
    bool leads = false;
    bool follows = false;
    bool stands_alone = false;
  };

  std::string_view separator_;
  std::map<std::string, Item> items_;
  std::set<size_t> lengths_;
  size_t sets_ = 0;
  bool repeats_ = false;
  bool reordered_ = false;
  bool rises_ = true;
};

void split_into_choices(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                        const Combinations& lists) {
  std::vector<std::string> left_out;
  const std::vector<std::string> choices = lists.choices(request.holds_lists, left_out);
  if (choices.size() > kMostChoicesAsked) {
    throw InputError(fmt::format("the lists in column {} have {} different choices, and the limit is {}",
                                 shown(request.name), choices.size(), kMostChoicesAsked));
  }
  ColumnInfo& info = plan.info;
  info.missing_is_value = false;
  for (const std::string& choice : choices) {
    ColumnInfo& column = plan.choices.emplace_back();
    column.name = fmt::format("{}: {}", info.name, choice);
    column.use = request.use;
    column.covariate = request.covariate;
    column.outcome = request.outcome;
    column.filled = info.filled;
    column.missing = info.missing;
    column.list = info.name;
    column.list_separator = lists.separator();
    make_yes_or_no(column, choice, profile.missing[0]);
  }
  info.type = ColumnType::kText;
  info.use = ColumnUse::kSetAside;
  info.covariate = info.outcome = false;
  info.reason = "it lists choices, and each has a column of no and yes instead";
  info.values.clear();
  plan.scale.reset();
  plan.refusal.reset();
  plan.needs = SampleKind::kNone;
  plan.notes.clear();
  if (left_out.empty()) return;
  plan.notes.push_back(fmt::format("In the lists of column {}, items that do not recur have no column: {}.",
                                   shown(info.name), shown_list(left_out, 5)));
}

}  // namespace

void settle_list(ColumnPlan& plan, const ColumnRequest& request, const ColumnProfile& profile,
                 const ColumnSample& sample, const Lexicon& lexicon, bool mark_is_given) {
  if (!request.is_modelled() || (request.type && !request.holds_lists)) return;
  const bool all_numbers = profile.cells_of(CellKind::kWord) == 0;
  if (all_numbers && !request.holds_lists && (mark_is_given || lexicon.style().decimal_mark != ',')) return;
  const std::vector<std::string> texts = texts_with_separators(profile, sample, lexicon);
  for (const std::string_view separator : {";", "|", ","}) {
    const auto has_it = [&](const std::string& text) { return text.find(separator) != std::string::npos; };
    if (std::none_of(texts.begin(), texts.end(), has_it)) continue;
    const Combinations lists(texts, separator);
    if (!lists.has_lists() || !(request.holds_lists || lists.is_plain())) continue;
    if (request.holds_lists || !all_numbers) return split_into_choices(plan, request, profile, lists);
    if (!lists.is_pairs_of_codes()) return;
    plan.refusal = {[](std::string_view text, Cell) { return text.find(',') != std::string_view::npos; },
                    fmt::format("may be a list of choices or a number with a decimal comma. Give the column to {} if "
                                "it lists choices, or give {}",
                                spelled("lists"), spelled("decimal", ","))};
    return;
  }
}

}  // namespace sortal
