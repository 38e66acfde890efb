#include "engine/output/classes_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/output/wording.h"

namespace sortal {
namespace {

// With enough digits to show a gap of this size, even far from zero.
std::string mean_text(double mean, double gap, double size) {
  if (gap < 1e-4 || size > 1e12) {
    return fmt::format("{:.{}g}", mean, gap > 0 ? std::clamp(static_cast<int>(std::log10(size / gap)) + 3, 3, 15) : 3);
  }
  return fmt::format("{:.{}f}", mean, std::max(0, 1 - static_cast<int>(std::floor(std::log10(gap)))));
}

// A share that is shared out among classes is seldom quite zero.
std::string share_text(double share) { return percent(share < 5e-4 ? 0 : share); }

}  // namespace

bool has_only_described(const Model& model) {
  return std::ranges::any_of(model.columns, [](const ColumnInfo& column) {
    return column.use == ColumnUse::kDescribed && !column.covariate && !column.outcome;
  });
}

std::string mark_text(const Mark& mark) {
  const double other = mark.unlike ? mark.unlike->figure : mark.overall;
  const double gap = std::abs(mark.in_class - other);
  const double size = std::max(std::abs(mark.in_class), std::abs(other));
  const auto text = [&](double figure) { return mark.value ? percent(figure) : mean_text(figure, gap, size); };
  std::string others = text(mark.overall);
  if (mark.unlike) {
    others += fmt::format("; class {}: {}", printable(mark.unlike->name), mark.value ? share_text(other) : text(other));
  }
  return fmt::format("{}{} {} ({})", printable(mark.column->name), mark.value ? "=" + printable(*mark.value) : " mean",
                     text(mark.in_class), others);
}

std::string makeup_sentence(const FitResult& result, const ClassesBySize& classes) {
  const Model& model = result.model;
  const bool free = result.options.classes == 0 && result.options.max_classes > 1;
  if (model.classes() == 1 && !free) return "All rows are in one class, as was asked.";
  if (!model.is_joined())
    return model.classes() > 1 ? "" : "No division of the rows was found that shortens the message.";
  if (find_matrix_column(model.columns) != nullptr) {
    return fmt::format("The {} parts make {}; parts that differ little are one class.", grouped(model.part_count()),
                       counted(model.classes(), "class", "classes"));
  }
  const auto parts = std::count(model.part_classes.begin(), model.part_classes.end(), classes.main[0]);
  if (classes.main.size() == 1 && parts > 1) {
    return fmt::format("{} one continuum: it takes {} to describe them, with no valley between the parts.",
                       classes.odd.empty() ? "The rows are" : "Apart from the odd ones, the rows are",
                       counted(static_cast<double>(parts), "part"));
  }
  return fmt::format("The {} classes are made of {} parts; parts with no valley between them are one class.",
                     grouped(model.classes()), grouped(model.part_count()));
}

double odd_rows(const FitResult& result, const ClassesBySize& classes) {
  double rows = 0;
  for (const Label k : classes.odd) rows += result.labelled.mass(k);
  return std::round(rows);
}

std::string odd_rows_sentence(const FitResult& result, const ClassesBySize& classes) {
  const double rows = odd_rows(result, classes);
  return fmt::format("{} {} none of the main classes.", counted(rows, "odd row"), rows == 1 ? "fits" : "fit");
}

}  // namespace sortal
