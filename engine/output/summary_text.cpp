#include "engine/output/summary_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/output/classes_text.h"
#include "engine/output/dependencies_text.h"
#include "engine/output/findings_tables.h"
#include "engine/output/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kLineWidth = 120;
constexpr size_t kClassesShown = 24;
constexpr size_t kOddClassesShown = 4;
constexpr size_t kMarksShown = 3;
constexpr size_t kNotesShown = 8;

// As many of the items as fit on the line, and at least one.
std::string fitted_list(std::string line, const std::vector<std::string>& items) {
  constexpr size_t kRoomForCount = 16;
  size_t shown = 0;
  for (; shown < items.size(); ++shown) {
    const size_t kept_free = shown + 1 < items.size() ? kRoomForCount : 0;
    if (shown > 0 && line.size() + 2 + items[shown].size() + kept_free > kLineWidth) break;
    line += (shown == 0 ? "" : ", ") + items[shown];
  }
  if (shown < items.size()) line += fmt::format(" and {} more", grouped(items.size() - shown));
  return line + "\n";
}

std::string types_section(const Dataset& data) {
  std::string text;
  const auto list = [&](const char* heading, const auto& belongs) {
    std::vector<std::string> names;
    for (const ColumnInfo& column : data.columns) {
      if (belongs(column)) names.push_back(printable(column.name));
    }
    if (!names.empty()) text += fitted_list(fmt::format("  {} {}: ", grouped(names.size()), heading), names);
  };
  for (const ColumnType type : {ColumnType::kCategorical, ColumnType::kReal, ColumnType::kCount}) {
    list(name_of(type),
         [&](const ColumnInfo& column) { return column.use == ColumnUse::kShapes && column.type == type; });
  }
  for (const char* role : {"covariate", "outcome", "described", "label", "id", "weights", "set aside"}) {
    list(role, [&](const ColumnInfo& column) { return std::string_view(role_name(column)) == role; });
  }
  for (size_t note = 0; note < std::min(data.notes.size(), kNotesShown); ++note) {
    text += fmt::format("  Note: {}\n", printable(data.notes[note], 4 * kLineWidth));
  }
  if (data.notes.size() > kNotesShown) {
    text += fmt::format("  summary.json has {}.\n", counted(data.notes.size() - kNotesShown, "more note"));
  }
  return text;
}

// Marks that do not fit the line are left out, but for those that tell the class from another: they get a further line.
std::string marks_lines(std::string line, const std::vector<Mark>& marks) {
  const size_t indent = line.size();
  std::string text;
  for (auto mark = marks.begin(); mark != marks.end(); ++mark) {
    const std::string item = mark_text(*mark);
    if (line.size() > indent && line.size() + 2 + item.size() > kLineWidth) {
      if (std::none_of(mark, marks.end(), [](const Mark& later) { return later.unlike.has_value(); })) break;
      text += std::exchange(line, std::string(indent, ' ')) + ",\n";
    }
    line += (line.size() > indent ? ", " : "") + item;
  }
  return text + line + "\n";
}

std::string classes_section(const FitResult& result, const ClassesBySize& classes) {
  const Model& model = result.model;
  const auto main = std::span(classes.main).first(std::min(classes.main.size(), kClassesShown));
  const auto odd = std::span(classes.odd).first(std::min(classes.odd.size(), kOddClassesShown));
  size_t name_width = 5;
  for (const Label k : main) name_width = std::max(name_width, printable(model.class_name(k)).size());
  const size_t rows_width = std::max<size_t>(4, grouped(model.mass()).size());
  const auto start = [&](std::string_view name, std::string_view share, std::string_view rows) {
    return fmt::format("{:>{}} {:>7}  {:>{}}  ", name, name_width, share, rows, rows_width);
  };

  std::string text = start("Class", "Share", "Rows") + kMarksHeading + "\n";
  const auto list = [&](std::span<const Label> shown, std::span<const Label> all) {
    for (const Label k : shown) {
      const std::string share = percent(model.shaping.statistics.mass(k) / model.mass(), 1);
      text += marks_lines(start(printable(model.class_name(k)), share, grouped(result.labelled.mass(k))),
                          class_marks(model, k, kMarksShown));
      const std::vector<Mark> described = class_marks(model, k, kMarksShown, ColumnUse::kDescribed);
      if (!described.empty()) text += marks_lines(start("", "", "") + "described: ", described);
    }
    if (shown.size() == all.size()) return;
    double rest = 0;
    for (const Label k : all.subspan(shown.size())) rest += model.shaping.statistics.mass(k);
    text += start("...", percent(rest / model.mass(), 1), "") +
            counted(all.size() - shown.size(), "smaller class", "smaller classes") + "; summary.json has them all\n";
  };
  list(main, classes.main);
  if (odd.empty()) return text;
  text += odd_rows_sentence(result, classes) + "\n";
  list(odd, classes.odd);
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
  return columns.empty() ? count + "\n" : count + " The bits that each saves:\n" + fitted_list("  ", items);
}

std::string lengths_section(const FitResult& result) {
  const auto bits = [](double nats) { return grouped(to_bits(nats), 1); };
  const PartitionScore& score = result.score;
  const size_t width = bits(std::max({score.length.total(), score.one_class_nats, score.paper_nats})).size();
  const auto line = [&](const char* name, double nats, const std::string& remark) {
    return fmt::format("  {:<14}{:>{}}  {}\n", name, bits(nats), width, remark);
  };
  const bool joined = result.model.is_joined();
  std::string text =
      joined ? "Message length in bits, with each part counted as a class\n" : "Message length in bits\n";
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
  const bool searched = !result.search.trace.empty() || result.search.stop != StopReason::kConverged;
  std::string text = !searched ? "" : stop_sentence(result) + "\n";
  if (result.options.classes == 0 && result.model.classes() == result.options.max_classes) {
    text += result.model.is_joined() ? "The classes are as many as were allowed.\n"
                                     : "The classes are as many as were allowed; more might give a shorter message.\n";
  }
  text += restarts_sentence(result.search);
  return text + fmt::format("Seed {}, {}, SIMD target {}{}.\n", result.options.seed,
                            counted(result.options.threads, "thread"), result.simd_target,
                            result.simd_target == "AVX3" ? " (AVX-512)" : "");
}

}  // namespace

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
                                 counted(data.total_rows, "row"), counted(column_count(data.columns), "column"));
  const ClassesBySize classes(model);
  if (!classes.odd.empty()) {
    text +=
        fmt::format(": {}, and {} of odd rows", counted(classes.main.size(), "main one"), grouped(classes.odd.size()));
  }
  if (const size_t labelled = result.labelled.occupied().size(); labelled < model.classes()) {
    text += fmt::format("; only {} {} the most probable for some row", grouped(labelled), labelled == 1 ? "is" : "are");
  }
  text += "\n" + types_section(data) + "\n";
  if (model.classes() > 1) text += classes_section(result, classes) + "\n";
  if (model.classes() > 1 && has_only_described(model) && !model.tutored())
    text += fmt::format("{}\n{} gives corrected ones.\n\n", kDescribedCaution, spelled("outcomes"));
  text += findings_text(model, result.findings);
  if (model.shaping.likelihood) return text + dependencies_text(result) + search_section(result);
  if (const std::string makeup = makeup_sentence(result, classes); !makeup.empty()) text += makeup + "\n\n";
  if (model.classes() > 1 && find_matrix_column(model.columns) == nullptr) text += roles_section(model) + "\n";
  return text + dependencies_text(result) + lengths_section(result) + "\n" + search_section(result);
}

}  // namespace sortal
