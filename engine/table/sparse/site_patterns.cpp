// Turns an alignment into a sparse column: finds each site's consensus, and the sites that divide the rows alike.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/table/columns/table_notes.h"
#include "engine/table/limits.h"
#include "engine/table/sparse/alignment.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/random.h"
#include "kernels/rows/schema.h"

namespace sortal {
namespace {

// Some of an alignment's sites, numbered in order, with a slot for each of their codes.
class ChosenSites {
 public:
  explicit ChosenSites(const Alignment& alignment) : before_(alignment.sites() + 1) {}

  // In rising order.
  void add(size_t site, size_t codes) {
    sites.push_back(site);
    before_[site + 1] = 1;
    first_slots.push_back(first_slots.back() + codes);
  }
  void finish() { std::partial_sum(before_.begin(), before_.end(), before_.begin()); }

  uint32_t before(size_t site) const { return before_[site]; }
  bool has(size_t site) const { return before_[site] != before_[site + 1]; }
  size_t slot(size_t site, uint8_t code) const { return first_slots[before_[site]] + code; }

  std::vector<uint32_t> sites;
  std::vector<size_t> first_slots{0};

 private:
  std::vector<uint32_t> before_;
};

// A set of rows. Two different ones get one hash with a chance near 2^-64.
struct RowSet {
  void add(RowSet other, int sign) {
    rows += sign * other.rows;
    hash += sign * other.hash;
  }
  auto operator<=>(const RowSet&) const = default;  // NOLINT(modernize-use-nullptr): a fault of clang-tidy 14.

  int64_t rows = 0;
  uint64_t hash = 0;
};

// For each slot of the varied sites: the rows that have the code. Adds up the runs of missing cells.
std::vector<RowSet> rows_of_codes(const Alignment& alignment, const ChosenSites& varied, size_t& runs) {
  std::vector<RowSet> sets(varied.first_slots.back() + 1);
  RowSet all;
  for (size_t row = 0; row < alignment.rows(); ++row) {
    const RowSet own{1, Random(row).bits()};
    all.add(own, 1);
    alignment.for_changes(
        row, [&](size_t site, uint8_t code) { sets[varied.slot(site, code)].add(own, 1); },
        [&](size_t first, size_t end) {
          sets[varied.slot(first, 0)].add(own, 1);
          sets[varied.slot(end, 0)].add(own, -1);
          ++runs;
        });
  }
  for (size_t i = 0; i < varied.sites.size(); ++i) {
    const size_t first = varied.first_slots[i];
    if (i > 0) sets[first].add(sets[varied.first_slots[i - 1]], 1);
    RowSet rest = all;
    for (size_t slot = first; slot < varied.first_slots[i + 1]; ++slot) rest.add(sets[slot], -1);
    sets[first + alignment.reference(varied.sites[i])] = rest;
  }
  return sets;
}

// Writes rows as items. It counts sites for each item, and for a pattern's first item the sites that are missing.
class SiteEncoder {
 public:
  SiteEncoder(const Alignment& alignment, const SparseLayout& layout)
      : alignment_(alignment), layout_(layout), chosen_(alignment) {}

  // In rising order. `values` has the names of the pattern's values; any other is missing.
  void add_site(size_t site, uint32_t pattern, std::span<const std::string_view> values) {
    const uint32_t gap = layout_.first_items[pattern];
    chosen_.add(site, alignment_.values(site).size() + 1);
    item_of_.push_back(gap);
    for (const std::string& name : alignment_.values(site)) {
      const auto place = static_cast<uint32_t>(std::ranges::find(values, name) - values.begin());
      item_of_.push_back(place == 0 ? consensus() : place == values.size() ? gap : gap + place);
    }
  }

  // Each pattern has so many sites, of which those that were not added are missing.
  SparseRows encode(RowRange range, std::span<const uint32_t> pattern_sites, size_t expected_cells) {
    chosen_.finish();
    counts_.assign(layout_.items() + 1, 0);
    touched_.assign(layout_.items() / kBits + 1, 0);
    for (size_t pattern = 0; pattern < layout_.patterns(); ++pattern)
      counts_[layout_.first_items[pattern]] = static_cast<int32_t>(pattern_sites[pattern]);
    for (const uint32_t site : chosen_.sites) {
      reference_items_.push_back(item_of_[chosen_.slot(site, alignment_.reference(site))]);
      --counts_[item_of_[chosen_.slot(site, 0)]];
      ++counts_[reference_items_.back()];
      unseen_cells += is_unseen(chosen_.before(site), alignment_.reference(site)) ? range.count : 0;
    }
    std::vector<std::pair<uint32_t, int32_t>> of_reference;
    for (uint32_t item = 0; item < layout_.items(); ++item) {
      if (counts_[item] != 0) of_reference.emplace_back(item, std::exchange(counts_[item], 0));
    }

    std::vector<SparseCell> cells;
    cells.reserve(expected_cells);
    std::vector<uint64_t> ends;
    for (size_t row = range.first; row < range.first + range.count; ++row) {
      for (const auto& [item, count] : of_reference) add(item, count);
      add_changes(row);
      take_cells(pattern_sites, cells);
      ends.push_back(cells.size());
    }
    return {std::move(cells), ends};
  }

  size_t unseen_cells = 0;

 private:
  static constexpr size_t kBits = 64;

  // A place past the items, whose count goes unread.
  uint32_t consensus() const { return layout_.items(); }

  bool is_unseen(size_t number, uint8_t code) const {
    return code != 0 && item_of_[chosen_.first_slots[number] + code] == item_of_[chosen_.first_slots[number]];
  }

  void add(uint32_t item, int32_t count) {
    counts_[item] += count;
    touched_[item / kBits] |= uint64_t{1} << item % kBits;
  }

  void add_changes(size_t row) {
    const auto change = [&](size_t number, uint8_t code) {
      unseen_cells += is_unseen(number, code) ? 1 : 0;
      unseen_cells -= is_unseen(number, alignment_.reference(chosen_.sites[number])) ? 1 : 0;
      add(reference_items_[number], -1);
      add(item_of_[chosen_.first_slots[number] + code], 1);
    };
    alignment_.for_changes(
        row,
        [&](size_t site, uint8_t code) {
          if (chosen_.has(site)) change(chosen_.before(site), code);
        },
        [&](size_t first, size_t end) {
          for (size_t number = chosen_.before(first); number < chosen_.before(end); ++number) change(number, 0);
        });
    counts_[consensus()] = 0;
  }

  void take_cells(std::span<const uint32_t> pattern_sites, std::vector<SparseCell>& cells) {
    float gap = 0;         // The share that is missing in the last pattern,
    uint32_t gap_end = 0;  // and the first item of the next one.
    for (size_t word = 0; word < touched_.size(); ++word) {
      for (uint64_t bits = std::exchange(touched_[word], 0); bits != 0; bits &= bits - 1) {
        const auto item = static_cast<uint32_t>(word * kBits + std::countr_zero(bits));
        const int32_t count = std::exchange(counts_[item], 0);
        if (count == 0) continue;
        const uint32_t pattern = layout_.pattern_of[item];
        const float share = static_cast<float>(count) / static_cast<float>(pattern_sites[pattern]);
        if (gap != 0 && item > gap_end) cells.push_back({gap_end, -std::exchange(gap, 0)});
        if (item != layout_.first_items[pattern]) {
          cells.push_back({item, share});
          continue;
        }
        if (share != gap) cells.push_back({item, share - gap});
        gap = share;
        gap_end = layout_.first_items[pattern + 1];
      }
    }
    if (gap != 0 && gap_end < layout_.items()) cells.push_back({gap_end, -gap});
  }

  const Alignment& alignment_;
  const SparseLayout& layout_;
  ChosenSites chosen_;
  std::vector<uint32_t> item_of_;  // By slot.
  std::vector<uint32_t> reference_items_;
  std::vector<int32_t> counts_;
  std::vector<uint64_t> touched_;
};

// The codes that occur, the commonest first.
std::vector<uint8_t> ranked_codes(std::span<const RowSet> sets) {
  std::vector<uint8_t> codes;
  for (size_t code = 1; code < sets.size(); ++code) {
    if (sets[code].rows > 0) codes.push_back(code);
  }
  std::ranges::sort(codes, std::greater(), [&](uint8_t code) { return sets[code]; });
  return codes;
}

void add_pattern(std::span<const RowSet> sets, std::span<const uint8_t> codes, SparseLayout& layout) {
  for (const uint8_t code : codes) {
    const auto rows = static_cast<double>(sets[code].rows);
    layout.levels.push_back(std::ilogb(1.5 * static_cast<double>(sets[codes[0]].rows) / rows));
    layout.pattern_of.push_back(layout.patterns());
    layout.cells += code == codes[0] ? 0 : rows;
  }
  layout.first_items.push_back(layout.items());
  layout.copies.push_back(0);
}

}  // namespace

// Every process has all the rows, and encodes its own.
SparseColumn Alignment::encode(RowRange own, uint64_t /*first_row*/, Collective& /*collective*/,
                               std::vector<std::string>& more_notes) const {
  ChosenSites varied(*this);
  for (size_t site = 0; site < sites(); ++site) {
    if (is_varied(site)) varied.add(site, highest_code(site) + 1);
  }
  varied.finish();
  if (varied.sites.empty()) throw InputError("there is nothing to model: no site has two different values");
  if (varied.sites.size() > kMaxSparseColumns)
    throw InputError(fmt::format("{} sites vary, and the limit is {}", varied.sites.size(), kMaxSparseColumns));
  size_t runs = 0;
  const std::vector<RowSet> all_sets = rows_of_codes(*this, varied, runs);

  auto layout = std::make_shared<SparseLayout>();
  layout->kind = SparseLayout::Kind::kSites;
  layout->first_items = {0};
  auto map = std::make_shared<SiteMap>();
  map->by_position = site_names_.empty();
  ColumnInfo info;
  info.name = "sites";
  info.width = sites();
  info.type = ColumnType::kSites;
  info.use = ColumnUse::kMatrix;
  std::unordered_map<uint64_t, uint32_t> patterns;
  std::vector<size_t> first_sites;  // Of the patterns, among those that vary.
  for (size_t i = 0; i < varied.sites.size(); ++i) {
    const auto sets = std::span(all_sets).subspan(varied.first_slots[i], highest_code(varied.sites[i]) + 1);
    const std::vector<uint8_t> codes = ranked_codes(sets);
    uint64_t hash = 0;
    std::string& names = map->values.emplace_back();
    for (const uint8_t code : codes) {
      hash = Random::scramble(hash + sets[code].hash);
      names.append(names.empty() ? "" : ",").append(values(varied.sites[i])[code - 1]);
    }
    const auto [pattern, is_new] = patterns.try_emplace(hash, layout->patterns());
    if (is_new) add_pattern(sets, codes, *layout);
    if (is_new) first_sites.push_back(i);
    ++layout->copies[pattern->second];
    map->patterns.push_back(pattern->second);
    info.values.push_back(column_name(varied.sites[i]));
    info.missing += sets[0].rows;
  }
  info.filled = rows() * varied.sites.size() - info.missing;
  const auto most_cells = static_cast<size_t>(layout->cells) + 2 * runs;
  layout->cells_in_a_row = layout->cells / static_cast<double>(rows());

  SiteEncoder encoder(*this, *layout);
  for (const size_t i : first_sites) encoder.add_site(varied.sites[i], map->patterns[i], map->values_of(i));
  SparseRows encoded =
      encoder.encode(own, std::vector<uint32_t>(layout->patterns(), 1), own.count == rows() ? most_cells : 0);
  more_notes.push_back(fmt::format("Of the {} sites, {} vary, in {} distinct patterns. The others are left out.",
                                   sites(), varied.sites.size(), layout->patterns()));
  info.sites = std::move(map);
  return {std::move(info), std::move(layout), std::move(encoded)};
}

SparseRows Alignment::encode_like(const ColumnInfo& known, const SparseLayout& layout,
                                  std::vector<std::string>& more_notes) const {
  if (!known.sites) throw InputError("the model is of a matrix of counts, and the new rows are an alignment");
  const SiteMap& map = *known.sites;
  if (site_names_.empty() && map.by_position && known.width != sites()) {
    throw InputError(fmt::format("the sequences have {} sites, and the model's have {}. Align them to the model's",
                                 sites(), known.width));
  }
  std::unordered_map<std::string_view, size_t> numbers;
  for (size_t i = 0; i < known.values.size(); ++i) numbers.emplace(known.values[i], i);
  SiteEncoder encoder(*this, layout);
  for (size_t site = 0; site < sites(); ++site) {
    const auto found = numbers.extract(column_name(site));
    if (!found.empty()) encoder.add_site(site, map.patterns[found.mapped()], map.values_of(found.mapped()));
  }
  if (numbers.size() == known.values.size()) {
    throw InputError(fmt::format("the file has none of the model's sites, such as {}. Give it in the form of the fit",
                                 shown(known.values[0])));
  }
  if (!numbers.empty()) {
    more_notes.push_back(
        fmt::format("{} of the model's {} sites are absent from the file, and so missing in every row.", numbers.size(),
                    known.values.size()));
  }
  SparseRows encoded = encoder.encode({0, rows()}, layout.copies, 0);
  if (encoder.unseen_cells > 0) {
    more_notes.push_back(fmt::format("Values that their sites did not have in training were read as missing in {}.",
                                     so_many_cells(encoder.unseen_cells)));
  }
  return encoded;
}

}  // namespace sortal
