#include "engine/table/sparse/alignment.h"

#include <array>
#include <cstring>
#include <unordered_set>

namespace sortal {

void Alignment::put_number(size_t number, std::vector<uint8_t>& bytes) {
  for (; number >= kMore; number >>= kBitsInAByte) bytes.push_back(static_cast<uint8_t>(number | kMore));
  bytes.push_back(static_cast<uint8_t>(number));
}

void Alignment::add_row(std::span<const uint8_t> codes) {
  constexpr size_t kWord = sizeof(uint64_t);
  reference_.resize(codes.size());
  highest_.resize(codes.size());
  scratch_.clear();
  for (size_t site = 0, last_end = 0; site < codes.size();) {
    if (site + kWord <= codes.size() && std::memcmp(&codes[site], &reference_[site], kWord) == 0 &&
        std::memchr(&codes[site], 0, kWord) == nullptr) {
      site += kWord;
      continue;
    }
    for (const size_t end = std::min(site + kWord, codes.size()); site < end;) {
      const size_t first = site++;
      const uint8_t code = codes[first];
      if (reference_[first] == 0) reference_[first] = code;
      if (code == reference_[first] && code != 0) continue;
      put_number(first - last_end, scratch_);
      scratch_.push_back(code);
      highest_[first] = std::max(highest_[first], code);
      while (code == 0 && site < codes.size() && codes[site] == 0) ++site;
      if (code == 0) put_number(site - first, scratch_);
      last_end = site;
    }
  }
  changes_.push_back(scratch_);
}

void Alignment::add_site(std::string name, std::vector<std::string> values, std::span<const uint8_t> codes) {
  changes_.resize(codes.size());
  change_ends_.resize(codes.size());
  std::array<size_t, UINT8_MAX + 1> counts{};
  for (const uint8_t code : codes) ++counts[code];
  counts[0] = 0;
  const auto commonest = static_cast<uint8_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
  const auto site = static_cast<uint32_t>(sites());
  uint8_t highest = 0;
  for (size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] == commonest && commonest != 0) continue;
    put_number(site - change_ends_[row], changes_[row]);
    changes_[row].push_back(codes[row]);
    if (codes[row] == 0) put_number(1, changes_[row]);
    change_ends_[row] = site + 1;
    highest = std::max(highest, codes[row]);
  }
  reference_.push_back(commonest);
  highest_.push_back(highest);
  site_names_.push_back(std::move(name));
  site_values_.push_back(std::move(values));
}

std::string Alignment::column_name(size_t column) const {
  return site_names_.empty() ? std::to_string(column + 1) : site_names_[column];
}

bool Alignment::suits_sparse_store() const { return true; }

std::vector<uint32_t> Alignment::plain_columns(const std::vector<ColumnInfo>* model) const {
  std::unordered_set<std::string_view> known;
  for (const ColumnInfo& column : model == nullptr ? std::span<const ColumnInfo>() : *model) known.insert(column.name);
  std::vector<uint32_t> columns;
  for (uint32_t site = 0; site < sites(); ++site) {
    if (known.empty() ? is_varied(site) : known.contains(column_name(site))) columns.push_back(site);
  }
  return columns;
}

void Alignment::stage(RowRange range, std::span<const uint32_t> columns, std::span<ColumnStager> stagers) const {
  std::vector<uint16_t> codes(columns.size() * range.count);
  for (size_t i = 0; i < columns.size(); ++i) std::fill_n(&codes[i * range.count], range.count, reference_[columns[i]]);
  for (size_t row = 0; row < range.count; ++row) {
    size_t i = 0;
    const auto fill = [&](size_t first, size_t end, uint8_t code) {
      for (; i < columns.size() && columns[i] < end; ++i) {
        if (columns[i] >= first) codes[i * range.count + row] = code;
      }
    };
    for_changes(
        range.first + row, [&](size_t site, uint8_t code) { fill(site, site + 1, code); },
        [&](size_t first, size_t end) { fill(first, end, 0); });
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (stagers[i].is_skipped()) continue;
    const std::span<const std::string> names = values(columns[i]);
    stagers[i].add_indexed(std::span(codes).subspan(i * range.count, range.count), names.size() + 1,
                           [&](size_t code) { return code == 0 ? "" : names[code - 1]; });
  }
}

}  // namespace sortal
