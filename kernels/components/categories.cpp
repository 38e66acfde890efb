#include "kernels/components/categories.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/base/errors.h"
#include "kernels/base/special_functions.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

using Form = Categories::Prior::Form;

// The ladders of strengths go by factors of 2. Any prior but the paper's costs the choice among their rungs.
constexpr double kWeakestFlat = 0x1p-7;
constexpr double kStrongestFlat = 8;
constexpr double kWeakestCentred = 0.25;
constexpr double kStrongestCentred = 256;
constexpr double kRungNats = 3.1;
constexpr size_t kRunSlots = 512;

std::vector<double> column_shares(const Background& background) {
  const std::span<const double> total = background.total.of(0);
  std::vector<double> shares(total.size(), 1);
  for (const CategoricalFeature& feature : background.schema->categorical()) {
    for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot)
      shares[slot] = (total[slot] + 0.5) / (total[feature.slot + feature.values] + 0.5 * feature.values);
  }
  return shares;
}

}  // namespace

// In a hierarchy of Dirichlet distributions, classes of n rows draw about c ln(1 + n / c) times each on the shares that
// they have in common. Sending m such draws by equation 10 costs about (Q - 1) / 2 ln(1 + e m / Q) more than knowing
// the shares. As c grows, that becomes what the background pays.
void Categories::add_share_prices(const Background& background, double classes, std::span<double> costs) const {
  const double draws = classes * prior_.strength * std::log1p(background.total.mass(0) / (classes * prior_.strength));
  const double effective = draws * std::numbers::e;
  double price = 0;
  for (size_t code = 0; code < codes_.size(); ++code) {
    const double values = features_[code].values;
    if (code == 0 || features_[code - 1].values != values) price = (values - 1) / 2 * std::log1p(effective / values);
    costs[code] += price;
  }
}

Categories::Categories(const Schema& schema, std::vector<Code> codes, Prior prior)
    : Component(schema), prior_(std::move(prior)), pseudocounts_(schema.slots(), 1) {
  codes_ = std::move(codes);
  for (const Code& code : codes_) {
    const CategoricalFeature& feature = features_.emplace_back(schema.categorical()[code.categorical]);
    double* counts = &pseudocounts_[feature.slot];
    for (size_t value = 0; value < feature.values; ++value)
      counts[value] = prior_.strength * (prior_.form == Form::kCentred ? prior_.shares[feature.slot + value] : 1);
    counts[feature.values] = std::accumulate(counts, counts + feature.values, 0.0);
  }
  std::vector<uint32_t> all(codes_.size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<double> nothing(schema.slots());
  std::vector<double> empty(codes_.size());
  empty_nats_ = empty;
  Categories::add_costs({nothing.data(), nullptr}, all, empty.data());
  empty_nats_ = std::move(empty);
}

std::vector<Code> Categories::codes_of_categories(const Schema& schema) {
  std::vector<Code> codes;
  for (uint32_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    if (!column.scale) codes.push_back({number, "categorical", column.categories});
    if (column.flag != Column::kNone)
      codes.push_back({number, "spike", column.flag, Column::kNone, Code::Covers::kSpike});
  }
  return codes;
}

const char* Categories::family() const { return of_bins() ? "bins" : "categorical"; }

Record Categories::save() const {
  return {{"form", {static_cast<double>(prior_.form)}}, {"strength", {prior_.strength}}, {"shares", prior_.shares}};
}

Categories::Prior Categories::load_prior(const Schema& schema, const Record& record) {
  recorded(record, "form", 1);
  const auto form = static_cast<Form>(recorded_numbers(record, "form", 3)[0]);
  Prior prior{form, recorded(record, "strength", 1)[0],
              recorded(record, "shares", form == Form::kCentred ? schema.slots() : 0)};
  if (prior.strength <= 0 ||
      std::any_of(prior.shares.begin(), prior.shares.end(), [](double share) { return share <= 0; }))
    throw InputError("the prior of its categories is not valid");
  return prior;
}

template <class Visit>
void Categories::for_runs(CodeList codes, size_t most_slots, Visit visit) const {
  constexpr size_t kWidestGap = 8;
  for (size_t from = 0, to = 0; from < codes.size(); from = to) {
    const size_t first = features_[codes[from]].slot;
    size_t end = first;
    do {
      end = features_[codes[to]].slot + features_[codes[to]].values + 1;
    } while (++to < codes.size() && features_[codes[to]].slot - end <= kWidestGap && end - first < most_slots);
    visit(codes.subspan(from, to - from), first, end);
  }
}

void Categories::add_costs(ClassSums sums, CodeList codes, double* costs) const {
  thread_local std::vector<double> log_gammas;
  for_runs(codes, kRunSlots, [&](CodeList run, size_t first, size_t end) {
    log_gammas.resize(std::max(log_gammas.size(), end - first));
    // The slots of real features may be negative; their log-gammas are meaningless, and go unread.
    map_sum(Function::kLogGamma, sums.table + first, &pseudocounts_[first], std::span(log_gammas).first(end - first));
    for (const uint32_t code : run) {
      const CategoricalFeature& feature = features_[code];
      const double* own = &log_gammas[feature.slot - first];
      double nats = own[feature.values] - empty_nats_[code];
      for (size_t value = 0; value < feature.values; ++value) nats -= own[value];
      costs[code] += nats;
    }
  });
}

double Categories::close(const Background& background, double classes, std::span<double> costs) const {
  for (size_t code = 0; of_bins() && code < codes_.size(); ++code)
    costs[code] += background.columns[codes_[code].column].within_bins_nats;
  if (prior_.form == Form::kCentred) add_share_prices(background, classes, costs);
  return prior_.form == Form::kCentred || prior_.strength != 0.5 ? kRungNats : 0;
}

// With each column in the better of its two roles.
double Categories::shortest_nats(const Background& background, const Classes& classes) const {
  std::vector<uint32_t> all(codes_.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<double> costs(all.size());
  team_workers().for_items(4 * schema().slots() * classes.size()).for_runs(all.size(), [&](size_t first, size_t end) {
    for (size_t k = 0; k < classes.size(); ++k)
      add_costs(classes[k], CodeList(all).subspan(first, end - first), costs.data());
  });
  double nats = close(background, static_cast<double>(classes.size()), costs);
  for (const uint32_t code : all)
    nats += codes_[code].covers == Code::Covers::kSpike
                ? costs[code]
                : std::min(costs[code], background.columns[codes_[code].column].nats);
  return nats;
}

ComponentPtr Categories::refit(const Background& background, const Classes& classes, Refit depth) const {
  if (depth != Refit::kThorough || prior_.form == Form::kPaper || codes_.empty()) return nullptr;
  const auto make = [&](Form form, double strength) {
    return std::make_shared<const Categories>(
        schema(), codes_,
        Prior{form, strength, form == Form::kCentred ? column_shares(background) : std::vector<double>()});
  };
  std::shared_ptr<const Categories> best = make(Form::kFlat, 0.5);
  if (classes.size() == 1) return best;
  double shortest = best->shortest_nats(background, classes);
  for (const Form form : {Form::kFlat, Form::kCentred}) {
    const bool flat = form == Form::kFlat;
    const auto nats_at = [&](double strength) {
      auto trial = make(form, strength);
      const double nats = trial->shortest_nats(background, classes);
      if (nats < shortest) best = std::move(trial);
      shortest = std::min(shortest, nats);
      return nats;
    };
    // Climbs the ladder one way or the other, from the present rung or the middle.
    double strength = form == prior_.form ? prior_.strength : flat ? 0.5 : 4;
    double here = flat && strength == 0.5 ? shortest + kRungNats : nats_at(strength);
    for (const double step : {2.0, 0.5}) {
      const double start = strength;
      while (strength * step >= (flat ? kWeakestFlat : kWeakestCentred) &&
             strength * step <= (flat ? kStrongestFlat : kStrongestCentred)) {
        const double next = nats_at(strength * step);
        if (next >= here) break;
        here = next;
        strength *= step;
      }
      if (strength != start) break;
    }
  }
  return best;
}

ComponentPtr Categories::for_rows(const Shards& rows) const {
  if (prior_.form != Form::kCentred) return nullptr;
  return std::make_shared<Categories>(schema(), codes_,
                                      Prior{prior_.form, prior_.strength, column_shares(rows.background())});
}

double Categories::row_nats(ClassSums without, ClassSums /*with*/, CodeList codes, const Block& block, size_t row,
                            double weight) const {
  // A few copies are a product of ratios, with one logarithm for as many factors as a double can hold.
  constexpr double kFewCopies = 4;
  const bool few = weight <= kFewCopies && weight == std::floor(weight);
  double nats = 0;
  double counts = 1;
  double totals = 1;
  for (const uint32_t code : codes) {
    const CategoricalFeature& feature = features_[code];
    const uint32_t value = block.code(feature, row);
    if (value == feature.values) continue;
    const double count = without.table[feature.slot + value] + pseudocounts_[feature.slot + value];
    const double total = without.table[feature.slot + feature.values] + pseudocounts_[feature.slot + feature.values];
    if (!few) nats += log_gamma(total + weight) - log_gamma(total) - log_gamma(count + weight) + log_gamma(count);
    for (int copy = 0; few && copy < weight; ++copy) {
      counts *= count + copy;
      totals *= total + copy;
    }
    if (totals > 1e120 || counts < 1e-120) nats += std::log(std::exchange(totals, 1) / std::exchange(counts, 1));
  }
  return nats + std::log(totals / counts);
}

void Categories::fill_entries(const Classes& classes, CodeList codes, size_t first, size_t end,
                              ClassTables& tables) const {
  const Estimate estimate = tables.scoring.estimate;
  std::vector<double> prior(&pseudocounts_[first], &pseudocounts_[first] + (end - first));
  for (double& count : prior) count *= estimate == Estimate::kLikelihood ? kTrace : 1;
  // Under a weak prior, digamma all but rules out a value that a class has not seen, and EM could never bring it in.
  std::vector<double> floors(prior.size(), -INFINITY);
  if (estimate == Estimate::kVariational && (prior_.form == Form::kCentred || prior_.strength < 0.5))
    std::transform(prior.begin(), prior.end(), floors.begin(), [](double count) { return std::log(count) - 2; });

  std::vector<double> logs(prior.size());
  const auto fill = [&](int32_t* entries) {
    for (const uint32_t code : codes) {
      const size_t start = features_[code].slot;
      const size_t stop = start + features_[code].values;
      const double all = std::max(logs[stop - first], floors[stop - first]);
      for (size_t slot = start; slot < stop; ++slot)
        entries[slot * tables.lanes] = tables.entry(std::max(logs[slot - first], floors[slot - first]) - all);
    }
  };
  for (size_t k = 0; k < classes.size(); ++k) {
    const double* sums = classes[k].table + first;
    map_sum(estimate == Estimate::kVariational ? Function::kDigamma : Function::kLog, sums, prior.data(), logs);
    fill(&tables.entries[k]);
    if (estimate != Estimate::kLeaveOneOut) continue;
    for (size_t slot = 0; slot < logs.size(); ++slot) logs[slot] = std::max(sums[slot] - 1, 0.0);
    map_sum(Function::kLog, logs.data(), prior.data(), logs);
    fill(&tables.own_entries[k]);
  }
  for (const uint32_t code : tables.own_entries.empty() ? CodeList() : codes) {
    const size_t start = features_[code].slot * tables.lanes;
    for (size_t i = start; i < start + features_[code].values * tables.lanes; ++i)
      tables.own_entries[i] -= tables.entries[i];
  }
}

void Categories::compile(const Classes& classes, CodeList codes, ClassTables& tables) const {
  constexpr size_t kEntriesAtOnce = 8192;  // They are written class by class, and so should stay in the nearest cache.
  struct Run {
    CodeList codes;
    size_t first, end;
  };
  std::vector<Run> runs;
  for_runs(codes, std::max<size_t>(kEntriesAtOnce / tables.lanes, 64), [&](CodeList run, size_t first, size_t end) {
    runs.push_back({run, first, end});
  });
  tables.workers.for_items(3 * schema().slots() * classes.size())
      .for_runs(runs.size(), 1, [&](size_t i, size_t /*end*/) {
        fill_entries(classes, runs[i].codes, runs[i].first, runs[i].end, tables);
      });
  for (const uint32_t code : codes) tables.features.push_back(codes_[code].categorical);
}

void Categories::locate(ClassSums sums, CodeList codes, std::vector<float>& point) const {
  for (const uint32_t code : codes) {
    const CategoricalFeature& feature = features_[code];
    const double scale = 2 / (sums.table[feature.slot + feature.values] + 1);
    const double* prior = pseudocounts(feature);
    const double per_count = 1 / prior[feature.values];
    for (size_t value = 0; value < feature.values; ++value)
      point.push_back(
          std::sqrt(static_cast<float>((sums.table[feature.slot + value] + prior[value] * per_count) * scale)));
  }
}

double Categories::parameters(CodeList codes) const {
  double count = 0;
  for (const uint32_t code : codes) count += features_[code].values - 1;
  return count;
}

Marginal Categories::marginal(uint32_t code, ClassSums sums) const {
  const CategoricalFeature& feature = features_[code];
  const double* counts = sums.table + feature.slot;
  const double* prior = pseudocounts(feature);
  Marginal marginal{std::vector<double>(feature.values)};
  for (size_t value = 0; value < feature.values; ++value)
    marginal.probabilities[value] = (counts[value] + prior[value]) / (counts[feature.values] + prior[feature.values]);
  return marginal;
}

ComponentPtr bins(const Schema& schema) {
  std::vector<Code> codes;
  for (uint32_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    if (column.scale) codes.push_back({number, "bins", column.categories, Column::kNone, Code::Covers::kBoth});
  }
  return codes.empty() ? nullptr : std::make_shared<Categories>(schema, std::move(codes), Categories::Prior());
}

Family categories_family() {
  const auto make = [](const Schema& schema, Categories::Prior prior) -> ComponentPtr {
    return std::make_shared<Categories>(schema, Categories::codes_of_categories(schema), std::move(prior));
  };
  return {.name = "categorical",
          .load = [make](const Schema& schema,
                         const Record& record) { return make(schema, Categories::load_prior(schema, record)); },
          .first =
              [make](const Shards& rows, const Choices& choices) {
                return choices.paper_prior ? nullptr : make(rows.schema(), {Form::kFlat});
              }};
}

// Bins fit any shape roughly, so classes that rely on them early never come to fit anything well.
Family bins_family() {
  return {.name = "bins",
          .load =
              [](const Schema& schema, const Record& /*record*/) {
                ComponentPtr component = bins(schema);
                if (!component) throw InputError("it has bins, but no numeric column");
                return component;
              },
          .propose = [](const Evidence& evidence) -> std::vector<Proposal> {
            const ComponentPtr component = bins(evidence.structure.schema());
            if (!component || evidence.structure.find("bins")) return {};
            // One class may mean that the other codes fit no column as well as its background does.
            return {{"bins", evidence.structure.with(component), evidence.statistics.classes() == 1}};
          },
          .late = true};
}

}  // namespace sortal
