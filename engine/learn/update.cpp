#include "engine/learn/update.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "engine/analysis/class_overlap.h"
#include "engine/analysis/model_coding.h"
#include "engine/fit/class_order.h"
#include "engine/model/names.h"
#include "engine/output/wording.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/errors.h"
#include "kernels/components/categories.h"

namespace sortal {
namespace {

constexpr Label kNoClass = UINT16_MAX;

// The number of rows from the start that count for as much as the model's.
size_t rows_up_to(const Table& table, Counting counting, double mass) {
  const double enough = counting == Counting::kOnceEach ? std::round(mass) : mass * (1 - 1e-10);
  double sum = 0;
  size_t rows = 0;
  for (const Block& block : table.blocks()) {
    for (size_t row = 0; row < block.rows(); ++row) {
      ++rows;
      sum += counting == Counting::kOnceEach && block.weight(row) > 0 ? 1 : block.weight(row);
      if (sum >= enough) return rows;
    }
  }
  throw InputError(
      fmt::format("the table has {}, and the model was fitted to {}; give the earlier rows first, "
                  "and then the new ones",
                  counted(sum, "row"), grouped(mass)));
}

// The table as the saved model sees it.
struct SavedView {
  std::vector<Label> labels;
  std::vector<Label> parts;
  std::optional<size_t> earlier_rows;
};

SavedView view_through(const Model& saved, const Dataset& data, int threads) {
  const ColumnSet& set = saved.mixtures()[0];
  const Table& table = data.table;
  const size_t earlier = rows_up_to(table, counting_of(data), saved.mass());
  const ModelCoding coding(saved, data);
  const ClassTables tables = set.tables();
  const double grid = Rounding::grid(saved.mass());
  const Rounding rounding{grid, std::vector<double>(set.schema().real().size(), grid)};

  SavedView view{std::vector<Label>(table.rows()), std::vector<Label>(table.rows()), {}};
  std::vector<Statistics> sums(threads, Statistics(1, set.schema().slots()));
  parallel_for(table.blocks().size(), threads, [&](size_t number, int worker) {
    const size_t first = table.first_row(number);
    Table block(set.background.schema);
    block.append(coding.convert(table.blocks()[number], first));
    label_rows(block, tables,
               {.labels = std::span(view.labels).subspan(first, block.rows()),
                .class_of = saved.part_classes,
                .parts = std::span(view.parts).subspan(first, block.rows())});
    if (first >= earlier) return;
    std::vector<Label> is_later(block.rows(), 1);
    std::fill_n(is_later.begin(), std::min(block.rows(), earlier - first), 0);
    sums[worker].add(0, count_rows(block, is_later, 2, rounding).of(0));
  });
  for (int worker = 1; worker < threads; ++worker) sums[0].add(0, sums[worker].of(0));
  if (data.weight_kind == WeightKind::kSampling) {
    // The earlier weights are now scaled together with the new ones.
    const double factor = saved.mass() / sums[0].mass(0);
    Statistics scaled(1, sums[0].slots());
    scaled.add(0, sums[0].of(0), factor);
    sums[0] = std::move(scaled);
  }
  if (has_model_counts(saved, sums[0].of(0))) view.earlier_rows = earlier;
  return view;
}

bool have_same_features(const Schema& a, const Schema& b) {
  const auto features = [](const Column& column) {
    return std::tie(column.categories, column.flag, column.linear, column.logarithm, column.countable, column.ranks);
  };
  return std::ranges::equal(a.columns(), b.columns(), {}, features, features) &&
         std::ranges::equal(a.categorical(), b.categorical(), {}, &CategoricalFeature::values,
                            &CategoricalFeature::values);
}

// The saved parts with their components, if the table and the options still allow those. New rows move the columns'
// scales a little, which EM soon makes up for.
std::optional<EarlierMixture> saved_mixture(const Model& saved, const Table& table, const SearchOptions& options) {
  const ColumnSet& set = saved.mixtures()[0];
  const auto& categories = dynamic_cast<const Categories&>(*set.structure.components()[0]);
  const bool paper_prior = categories.prior().form == Categories::Prior::Form::kPaper;
  if (table.schema().sparse() != nullptr || !have_same_features(set.schema(), table.schema()) ||
      dependencies_name(options) != saved.allowed_dependencies ||
      (paper_prior != options.paper_prior && !categories.codes().empty()))
    return {};
  std::vector<ComponentPtr> components;
  for (const ComponentPtr& component : set.structure.components())
    components.push_back(find_family(component->family()).load(table.schema(), component->save()));
  return EarlierMixture{Structure(table.shared_schema(), std::move(components)).with_roles(set.structure.roles),
                        set.statistics};
}

// For each saved class: the class that carries it on, or kNoClass. The pairs that share most rows are matched first,
// so the larger part of a split keeps the number, and so does the larger class of a merge.
std::vector<Label> match_heirs(ClassOverlap overlap) {
  constexpr double kLeastShare = 0.25;  // Of the smaller class.
  std::stable_sort(overlap.pairs.begin(), overlap.pairs.end(), [](auto& a, auto& b) { return a.mass > b.mass; });
  std::vector<Label> heirs(overlap.first_mass.size(), kNoClass);
  std::vector<uint8_t> taken(overlap.second_mass.size());
  for (const auto& [saved, now, mass] : overlap.pairs) {
    if (heirs[saved] != kNoClass || taken[now] != 0) continue;
    if (mass < kLeastShare * std::min(overlap.first_mass[saved], overlap.second_mass[now])) continue;
    heirs[saved] = now;
    taken[now] = 1;
  }
  return heirs;
}

// Puts the heirs first, in the order of the saved classes, and names every class by its number.
void renumber_classes(const Model& saved, std::span<const Label> heirs, UpdateResult& update) {
  FitResult& result = update.fit;
  Model& model = result.model;
  std::vector<Label> order;
  std::vector<Label> places(model.classes(), kNoClass);
  const auto place = [&](Label k, std::string name) {
    places[k] = order.size();
    order.push_back(k);
    model.class_names.push_back(std::move(name));
  };
  uint64_t highest = 0;
  for (size_t k = 0; k < heirs.size(); ++k) {
    highest = std::max<uint64_t>(highest, std::strtoull(saved.class_name(k).c_str(), nullptr, 10));
    heirs[k] == kNoClass ? update.retired.push_back(k) : place(heirs[k], saved.class_name(k));
  }
  for (size_t k = 0; k < places.size(); ++k) {
    if (places[k] != kNoClass) continue;
    update.born.push_back(order.size());
    place(k, std::to_string(++highest));
  }
  if (model.class_names.back() == std::to_string(order.size())) model.class_names.clear();

  reorder_classes(result, order);
}

}  // namespace

void check_updatable(const Model& saved) {
  saved.require_one_classification();
  if (saved.mixtures()[0].likelihood)
    throw UsageError("this model is by maximum likelihood, which an update does not use; fit all the rows afresh");
  if (saved.tutored()) {
    throw UsageError(
        "this model's classes were given as labels; run sortal learn on all the rows, which keeps their names");
  }
}

UpdateResult update_model(const Model& saved, const Dataset& data, SearchOptions options, const SearchHooks& hooks) {
  check_updatable(saved);
  const Stopwatch watch;
  const SavedView view = view_through(saved, data, options.threads);
  options.start_labels = saved.parts.empty() ? view.labels : view.parts;
  options.start_mixture = saved_mixture(saved, data.table, options);
  Collective alone;
  UpdateResult update{fit(data, std::move(options), alone, hooks), view.earlier_rows, {}, {}, {}};

  const auto before = std::span(view.labels).first(view.earlier_rows.value_or(view.labels.size()));
  const std::vector<Label>& now = update.fit.labels;
  const std::vector<Label> heirs = match_heirs({data.table, before, saved.classes(), now, update.fit.model.classes()});
  for (uint32_t row = 0; row < before.size(); ++row) {
    if (heirs[before[row]] != now[row]) update.changes.push_back({row, before[row]});
  }
  renumber_classes(saved, heirs, update);
  update.fit.search_seconds = watch.seconds();
  return update;
}

}  // namespace sortal
