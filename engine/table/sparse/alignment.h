// Sequences of one length, or the genotypes of samples. Each row is held as its changes from a reference.
#pragma once

#include <algorithm>

#include "engine/table/sparse/wide_input.h"

namespace sortal {

// A cell is a code: 0 if it is missing, and otherwise 1 + its place among the site's values.
class Alignment final : public WideInput {
 public:
  // ---- Filling it row by row. All sites have these values, and are named by their positions.

  void set_alphabet(std::vector<std::string> values) { alphabet_ = std::move(values); }
  // It is as long as the first.
  void add_row(std::span<const uint8_t> codes);

  // ---- Or site by site, once the rows have their names

  void add_site(std::string name, std::vector<std::string> values, std::span<const uint8_t> codes);

  // ---- Reading it

  size_t sites() const { return reference_.size(); }
  uint8_t reference(size_t site) const { return reference_[site]; }
  bool is_varied(size_t site) const { return highest_[site] != 0; }
  // For a site that is varied.
  uint8_t highest_code(size_t site) const { return std::max(highest_[site], reference_[site]); }
  std::span<const std::string> values(size_t site) const {
    return site_values_.empty() ? alphabet_ : site_values_[site];
  }
  // Calls changed(site, code) and missing(first site, end), in the order of the sites.
  template <class Changed, class Missing>
  void for_changes(size_t row, Changed changed, Missing missing) const {
    const uint8_t* next = changes_[row].data();
    const auto take_number = [&] {
      size_t number = 0;
      for (int shift = 0;; shift += kBitsInAByte) {
        number |= size_t{*next & (kMore - 1U)} << shift;
        if (*next++ < kMore) return number;
      }
    };
    for (size_t site = 0; next < changes_[row].data() + changes_[row].size();) {
      const size_t first = site + take_number();
      const uint8_t code = *next++;
      site = first + (code == 0 ? take_number() : 1);
      code == 0 ? missing(first, site) : changed(first, code);
    }
  }

  size_t rows() const override { return changes_.size(); }
  std::string column_name(size_t column) const override;
  bool suits_sparse_store() const override;
  SparseColumn encode(RowRange own, uint64_t first_row, Collective& collective,
                      std::vector<std::string>& more_notes) const override;
  SparseRows encode_like(const ColumnInfo& known, const SparseLayout& layout,
                         std::vector<std::string>& more_notes) const override;
  std::vector<uint32_t> plain_columns(const std::vector<ColumnInfo>* model) const override;
  void stage(RowRange range, std::span<const uint32_t> columns, std::span<ColumnStager> stagers) const override;

 private:
  static constexpr int kBitsInAByte = 7;
  static constexpr uint8_t kMore = 1U << kBitsInAByte;

  static void put_number(size_t number, std::vector<uint8_t>& bytes);

  std::vector<uint8_t> reference_;  // A code that some row has, or 0 if none has any.
  std::vector<uint8_t> highest_;    // Among the changes.
  // For each change: the sites since the last, its code, and for code 0 the length of the run.
  std::vector<std::vector<uint8_t>> changes_;
  std::vector<uint8_t> scratch_;
  std::vector<uint32_t> change_ends_;  // Of each row's last, while sites are added.
  std::vector<std::string> alphabet_;
  std::vector<std::string> site_names_;
  std::vector<std::vector<std::string>> site_values_;
};

}  // namespace sortal
