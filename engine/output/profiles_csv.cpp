#include "engine/output/profiles_csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/fit/deviations.h"
#include "engine/model/traits.h"
#include "engine/model/value_order.h"
#include "engine/output/csv_line.h"

namespace sortal {
namespace {

class ProfileLines {
 public:
  ProfileLines(const FitResult& result, const std::function<void(std::string_view)>& write)
      : result_(result), model_(result.model), write_(write) {}

  void write_all() {
    lines_.raw("column,statistic,value,all");
    for (size_t k = 0; k < model_.classes(); ++k) lines_.text("class_" + model_.class_name(k));
    lines_.end_line();
    line("", "share", "", [&](Class k) { lines_.decimal(model_.shaping.sums(k)[0] / model_.mass()); });
    line("", "rows", "", [&](Class k) { number(k ? result_.labelled.mass(*k) : model_.mass(), 12); });
    for (size_t place = 0; place < model_.columns.size(); ++place) {
      const ColumnSet* set = model_.set_of(model_.columns[place]);
      if (set != nullptr && !model_.columns[place].outcome) add_column(*set, place);
    }
    write_(lines_.view());
  }

 private:
  using Class = std::optional<size_t>;  // None is the whole table.
  static constexpr int kDigits = 6;

  void add_column(const ColumnSet& set, size_t place) {
    const ColumnInfo& column = model_.columns[place];
    const Column& layout = set.schema().columns()[column.number];
    if (layout.scale) {
      // Far from zero, it takes more digits to tell means apart.
      const double offset = std::log10(1 + std::abs(layout.scale->centre) / layout.scale->spread);
      const int digits = kDigits + static_cast<int>(std::min(offset, 9.0));
      line(column.name, "mean", "", [&](Class k) { number(Trait{&column, {}}.in(set, k), digits); });
      line(column.name, "deviation", "",
           [&](Class k) { number(column_deviation(model_, result_.far_squares, place, k), kDigits); });
    }
    for (const size_t value : codes_in_order(set.schema(), column)) {
      line(column.name, "share", column.values[value], [&](Class k) { share(Trait{&column, value}.in(set, k)); });
    }
    if (column.missing == 0 || column.missing_is_value) return;
    const CategoricalFeature& feature = set.schema().categorical()[layout.categories];
    line(column.name, "missing", "",
         [&](Class k) { share(1 - set.sums(k)[feature.slot + feature.values] / set.sums(k)[0]); });
  }

  void share(double figure) { std::isfinite(figure) ? lines_.decimal(figure) : lines_.raw(""); }
  void number(double figure, int digits) {
    lines_.raw(std::isfinite(figure) ? fmt::format("{:.{}g}", figure, digits) : "");
  }

  template <class AddFigure>
  void line(std::string_view column, std::string_view statistic, std::string_view value, AddFigure add_figure) {
    constexpr size_t kPieceBytes = size_t{1} << 16;
    lines_.text(column);
    lines_.raw(statistic);
    lines_.text(value);
    add_figure(Class());
    for (size_t k = 0; k < model_.classes(); ++k) add_figure(k);
    lines_.end_line();
    if (lines_.view().size() < kPieceBytes) return;
    write_(lines_.view());
    lines_.clear();
  }

  const FitResult& result_;
  const Model& model_;
  const std::function<void(std::string_view)>& write_;
  CsvLines lines_;
};

}  // namespace

void write_profiles(const FitResult& result, const std::function<void(std::string_view)>& write) {
  ProfileLines(result, write).write_all();
}

}  // namespace sortal
