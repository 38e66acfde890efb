#include "engine/output/summary_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/output/dependencies_text.h"
#include "engine/output/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kLineWidth = 120;
constexpr size_t kClassesShown = 24;
constexpr size_t kMarksShown = 3;
constexpr size_t kNotesShown = 8;

// As many of the items as fit on the line, and at least one.
std::string fitted_list(std::string line, const std::vector<std::string>& items, bool count_the_rest) {
  constexpr size_t kRoomForCount = 16;
  size_t shown = 0;
  for (; shown < items.size(); ++shown) {
    const size_t kept_free = count_the_rest && shown + 1 < items.size() ? kRoomForCount : 0;
    if (shown > 0 && line.size() + 2 + items[shown].size() + kept_free > kLineWidth) break;
    line += (shown == 0 ? "" : ", ") + items[shown];
  }
  if (count_the_rest && shown < items.size()) line += fmt::format(" and {} more", grouped(items.size() - shown));
  return line + "\n";
}

std::string types_section(const Dataset& data) {
  std::string text;
  const auto list = [&](const char* heading, const auto& belongs) {
    std::vector<std::string> names;
    for (const ColumnInfo& column : data.columns) {
      if (belongs(column)) names.push_back(printable(column.name));
    }
    if (!names.empty()) text += fitted_list(fmt::format("  {} {}: ", grouped(names.size()), heading), names, true);
  };
  for (const ColumnType type : {ColumnType::kCategorical, ColumnType::kReal, ColumnType::kCount}) {
    list(name_of(type),
         [&](const ColumnInfo& column) { return column.use == ColumnUse::kShapes && column.type == type; });
  }
  for (const ColumnUse use :
       {ColumnUse::kDescribed, ColumnUse::kLabel, ColumnUse::kId, ColumnUse::kWeights, ColumnUse::kSetAside}) {
    list(name_of(use), [&](const ColumnInfo& column) { return column.use == use; });
  }
  for (size_t note = 0; note < std::min(data.notes.size(), kNotesShown); ++note) {
    text += fmt::format("  Note: {}\n", printable(data.notes[note], 4 * kLineWidth));
  }
  if (data.notes.size() > kNotesShown) {
    text += fmt::format("  summary.json has {}.\n", counted(data.notes.size() - kNotesShown, "more note"));
  }
  return text;
}

// With enough digits to tell the two means apart, even far from zero.
std::string means_text(double in_class, double overall) {
  const double gap = std::abs(in_class - overall);
  const double size = std::max(std::abs(in_class), std::abs(overall));
  if (gap < 1e-4 || size > 1e12) {
    const int digits = gap > 0 ? std::clamp(static_cast<int>(std::log10(size / gap)) + 3, 3, 15) : 3;
    return fmt::format("{:.{}g} ({:.{}g})", in_class, digits, overall, digits);
  }
  const int decimals = std::max(0, 1 - static_cast<int>(std::floor(std::log10(gap))));
  return fmt::format("{:.{}f} ({:.{}f})", in_class, decimals, overall, decimals);
}

std::vector<std::string> mark_texts(const Model& model, size_t k, ColumnUse use) {
  std::vector<std::string> texts;
  for (const Mark& mark : class_marks(model, k, kMarksShown, use)) texts.push_back(mark_text(mark));
  return texts;
}

std::string classes_section(const FitResult& result) {
  const Model& model = result.model;
  std::vector<Label> shown = model.shaping.statistics.by_mass();
  shown.resize(std::min(shown.size(), kClassesShown));
  size_t name_width = 5;
  for (const Label k : shown) name_width = std::max(name_width, printable(model.class_name(k)).size());
  const size_t rows_width = std::max<size_t>(4, grouped(model.mass()).size());
  const auto start = [&](std::string_view name, std::string_view share, std::string_view rows) {
    return fmt::format("{:>{}} {:>7}  {:>{}}  ", name, name_width, share, rows, rows_width);
  };

  std::string text = start("Class", "Share", "Rows") + "What marks it out (and the same figure for all rows)\n";
  double rest = model.mass();
  for (const Label k : shown) {
    const double mass = model.shaping.statistics.mass(k);
    rest -= mass;
    text += fitted_list(
        start(printable(model.class_name(k)), percent(mass / model.mass(), 1), grouped(result.labelled.mass(k))),
        mark_texts(model, k, ColumnUse::kShapes), false);
    const std::vector<std::string> described = mark_texts(model, k, ColumnUse::kDescribed);
    if (!described.empty()) text += fitted_list(start("", "", "") + "described: ", described, false);
  }
  if (shown.size() < model.classes()) {
    text += start("...", percent(rest / model.mass(), 1), "") +
            counted(model.classes() - shown.size(), "smaller class", "smaller classes") +
            "; summary.json has them all\n";
  }
  return text;
}

std::string roles_section(const Model& model) {
  const std::vector<double> saved = model.mixtures()[0].nats_saved();
  std::vector<const ColumnInfo*> columns = columns_used_as(model.columns, ColumnUse::kShapes);
  std::erase_if(columns, [&](const ColumnInfo* column) { return !model.shaping.by_class(column->number); });
  std::stable_sort(columns.begin(), columns.end(),
                   [&](auto* a, auto* b) { return saved[a->number] > saved[b->number]; });
  std::vector<std::string> items;
  items.reserve(columns.size());
  for (const ColumnInfo* column : columns) {
    items.push_back(fmt::format("{} {}", printable(column->name), grouped(to_bits(saved[column->number]))));
  }
  const std::string count =
      fmt::format("Columns that depend on the class: {} of {}.", grouped(columns.size()), grouped(saved.size()));
  return columns.empty() ? count + "\n" : count + " The bits that each saves:\n" + fitted_list("  ", items, true);
}

std::string lengths_section(const FitResult& result) {
  const auto bits = [](double nats) { return grouped(to_bits(nats), 1); };
  const PartitionScore& score = result.score;
  const size_t width = bits(std::max({score.length.total(), score.one_class_nats, score.paper_nats})).size();
  const auto line = [&](const char* name, double nats, const std::string& remark) {
    return fmt::format("  {:<14}{:>{}}  {}\n", name, bits(nats), width, remark);
  };
  std::string text = "Message length in bits\n";
  text += line("these labels", score.length.total(),
               fmt::format("= classes {} + assignments {} + roles {} + data {}", bits(score.length.classes),
                           bits(score.length.assignments), bits(score.length.roles), bits(score.length.data)));
  if (result.model.message.objective == Objective::kMixture) {
    text += line("the mixture", result.mixture_nats, "with rows shared between classes; the search shortens this");
  }
  text += line("one class", score.one_class_nats, "with no classes at all");
  text += line("the paper's", score.paper_nats, "classes and data alone, with every column by class");
  if (result.model.classes() == 1) return text;
  const double saved = result.nats_saved();
  return text + (saved >= 0 ? fmt::format("The odds against one class are {}.\n", odds_text(saved))
                            : fmt::format("One class is more probable than these, by {}.\n", odds_text(-saved)));
}

std::string search_section(const FitResult& result) {
  std::string text = result.search.trace.empty() ? "" : stop_sentence(result) + "\n";
  if (result.options.classes == 0 && result.model.classes() == result.options.max_classes) {
    text += "The classes are as many as were allowed; more might give a shorter message.\n";
  }
  text += restarts_sentence(result.search);
  return text + fmt::format("Seed {}, {}, SIMD target {}{}.\n", result.options.seed,
                            counted(result.options.threads, "thread"), result.simd_target,
                            result.simd_target == "AVX3" ? " (AVX-512)" : "");
}

}  // namespace

std::string mark_text(const Mark& mark) {
  const std::string name = printable(mark.column->name);
  if (!mark.value) return fmt::format("{} mean {}", name, means_text(mark.in_class, mark.overall));
  return fmt::format("{}={} {} ({})", name, printable(*mark.value), percent(mark.in_class), percent(mark.overall));
}

std::string stop_sentence(const FitResult& result) {
  switch (result.search.stop) {
    case StopReason::kConverged:
      return "The search converged.";
    case StopReason::kEffort:
      return fmt::format("The search used up its effort before it converged; {} may find a shorter message.",
                         result.options.effort == Effort::kThorough ? "other seeds" : spelled("effort", "thorough"));
    case StopReason::kTimeLimit:
      return "The search reached its time limit before it converged; more time may find a shorter message.";
    case StopReason::kInterrupted:
      break;
  }
  return "The search was interrupted; this is the best result so far.";
}

std::string restarts_sentence(const SearchResult& search) {
  if (search.restarts == 0) return "";
  const std::string restarts = counted(search.restarts, "restart");
  if (search.restarts_at_best == 0) return fmt::format("The result is shorter than the best of {}. ", restarts);
  return fmt::format("{} of {} reached the best. ", search.restarts_at_best, restarts);
}

std::string odds_text(double nats) {
  const double digits = nats / std::numbers::ln10;
  if (digits >= 6) return fmt::format("10^{:.0f} to 1", digits);
  return grouped(std::exp(nats), digits < 1 ? 1 : 0) + " to 1";
}

std::string summary_text(const Dataset& data, const FitResult& result) {
  const Model& model = result.model;
  std::string text = fmt::format("{} in {} and {}", counted(model.classes(), "class", "classes"),
                                 counted(data.total_rows, "row"), counted(data.columns.size(), "column"));
  if (const size_t labelled = result.labelled.occupied().size(); labelled < model.classes()) {
    text += fmt::format("; only {} {} the most probable for some row", grouped(labelled), labelled == 1 ? "is" : "are");
  }
  text += "\n" + types_section(data) + "\n";
  if (model.classes() > 1) {
    text += classes_section(result) + "\n" + roles_section(model) + "\n";
  } else if (result.options.classes == 0 && result.options.max_classes > 1) {
    text += "No division of the rows was found that shortens the message.\n\n";
  }
  return text + dependencies_text(result) + lengths_section(result) + "\n" + search_section(result);
}

}  // namespace sortal
