// Takes in the cells of one column on one worker, in the most compact form that loses nothing.
//
// A column starts as entries of a dictionary. One with very many numbers goes over to doubles, and one with too many
// words, or with words among its doubles, to text.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/cells/lexicon.h"
#include "engine/table/cells/short_numbers.h"
#include "engine/table/staging/dictionary.h"
#include "engine/table/staging/piece.h"

namespace sortal {

enum class Intake : uint8_t {
  kSkip,
  kAny,
  kNames,    // The spelling of numbers matters.
  kNumbers,  // Known to be numeric.
  kText,
};

// Unless it is asked for, a column with more distinct numbers than this is not categorical. So beyond that, the
// spelling of its numbers need not be kept.
inline size_t most_numbers_as_names(bool whole) { return whole ? 255 : 24; }

struct CellFault {
  size_t row = 0;  // In the piece.
  std::string message;
};

class ColumnStager {
 public:
  ColumnStager(const Lexicon& lexicon, Intake intake);

  // `Fields` has size(), an operator[] that gives a string_view, has_room(field) to say whether 16 bytes are readable
  // at its start, and kQuoted to say whether it follows the rules of a delimited file.
  template <class Fields>
  void add_fields(const Fields& fields) {
    size_t row = 0;
    while (row < fields.size() && form_ == Form::kWide) {
      const size_t longest = dictionary_.longest_field();
      row = longest == 1  ? add_known_bytes(fields, row)
            : longest < 8 ? add_known<true>(fields, row)
                          : add_known<false>(fields, row);
      if (row < fields.size()) add_field(fields[row++], Fields::kQuoted);
    }
    while (row < fields.size() && form_ == Form::kNumbers) row = add_some_numbers(fields, row);
    for (; row < fields.size(); ++row) add_field(fields[row], Fields::kQuoted);
  }

  // Cells that are given as indices into a list of texts. text_of(index) is called only for those that occur.
  void add_indexed(std::span<const uint16_t> indices, size_t texts, const std::function<std::string(size_t)>& text_of);

  // Cells of one plain byte each. 16 bytes are readable after the last.
  void add_bytes(std::span<const uint8_t> bytes);
  // All the cells of a piece. NaN is a blank.
  void add_numbers(std::span<const double> numbers);
  void add_field(std::string_view field, bool quoted);

  // The words of storage that `finish` will write. It then starts a new piece.
  size_t storage_words() const;
  Strip finish(Piece& piece, size_t place);

  bool is_skipped() const { return intake_ == Intake::kSkip; }
  const Lexicon& lexicon() const { return *lexicon_; }
  const Dictionary& dictionary() const { return dictionary_; }
  // For the entries that have been read.
  void reread(const Lexicon& lexicon) { dictionary_.reread(lexicon); }
  // The least size of a number like 3,016, whose mark was taken to stand between thousands. Infinite if there is none.
  double least_grouped() const { return least_grouped_; }

 private:
  template <class Item>
  Item* room_in(std::vector<Item>& items, size_t more) {
    if (items.size() < rows_ + more) items.resize(std::max(rows_ + more, items.size() * 2));
    return items.data() + rows_;
  }

  // These two add cells until one is new, and return its row. Inlined, their loops would run out of registers.
  template <class Fields>
  [[gnu::noinline]] size_t add_known_bytes(const Fields fields, const size_t first) {
    uint16_t* const entries = room_in(entries_, fields.size() - first);
    const uint16_t* const entry_of = dictionary_.entries_of_bytes();
    size_t row = first;
    for (; row < fields.size(); ++row) {
      const std::string_view field = fields[row];
      if (field.size() > 1 || !fields.has_room(field)) break;
      const uint16_t entry = entry_of[static_cast<uint8_t>(*field.data()) & -field.size()];
      if (entry == Dictionary::kNoByte) break;
      entries[row - first] = entry;
    }
    rows_ += row - first;
    return row;
  }

  template <bool kShort, class Fields>
  [[gnu::noinline]] size_t add_known(const Fields fields, const size_t first) {
    uint16_t* entry = room_in(entries_, fields.size() - first);
    const Dictionary::Index index = dictionary_.index();
    size_t row = first;
    for (; row < fields.size(); ++row, ++entry) {
      const std::string_view field = fields[row];
      if (field.size() < (kShort ? 8 : FieldKey::kExactBytes + 1) && fields.has_room(field)) [[likely]] {
        FieldKey key = FieldKey::of_padded(field);
        if (kShort) key.high = 0;
        const Dictionary::Slot& slot = index.slots[index.home_of(key)];
        if (slot.key.low == key.low && (kShort || (slot.key.high == key.high && slot.entry != Dictionary::kNoEntry)))
            [[likely]] {
          *entry = slot.entry;
          continue;
        }
      }
      const uint32_t found = dictionary_.find(field);
      if (found == Dictionary::kNoEntry) break;
      *entry = found;
    }
    rows_ += row - first;
    return row;
  }

  // Adds a batch of cells, or stops after one that is a word. Returns the next row.
  template <class Fields>
  [[gnu::noinline]] size_t add_some_numbers(const Fields fields, const size_t first) {
    constexpr size_t kBatch = 128;
    const size_t count = std::min(kBatch, fields.size() - first);
    std::array<uint64_t, kBatch + kShortNumberStep> words;
    std::array<uint64_t, kBatch + kShortNumberStep> lengths;
    for (size_t i = 0; i < count; ++i) {
      const std::string_view field = fields[first + i];
      const ShortText text(fields.has_room(field) ? field : std::string_view("no number"));
      words[i] = text.word;
      lengths[i] = text.length;
    }
    std::fill_n(&words[count], kShortNumberStep, 0);
    std::fill_n(&lengths[count], kShortNumberStep, 0);
    double* const numbers = room_in(numbers_, count + kShortNumberStep);
    const bool all_read =
        parse_short_numbers(words.data(), lengths.data(), count, lexicon_->style().decimal_mark, numbers);
    for (size_t i = 0; !all_read && i < count; ++i) {
      if (!std::isnan(numbers[i]) || read_number(fields[first + i], Fields::kQuoted, numbers[i])) continue;
      rows_ += i;
      add_field(fields[first + i], Fields::kQuoted);
      return first + i + 1;
    }
    rows_ += count;
    return first + count;
  }

  Cell read_cell(std::string_view text, bool quoted = false);
  bool read_number(std::string_view field, bool quoted, double& number);
  std::string_view clean(std::string_view field, bool quoted);
  void add_cell(std::string_view text, Cell cell);
  Form better_form() const;
  void leave_dictionary(Form form);
  void add_text(std::string_view text);

  const Lexicon* lexicon_;
  Intake intake_;
  Form first_form_;  // The form in which each piece starts. Entries are kWide until `finish`.
  Form form_;
  size_t rows_ = 0;
  uint64_t earlier_rows_ = 0;
  double least_grouped_ = std::numeric_limits<double>::infinity();
  std::vector<uint16_t> entries_;
  std::vector<double> numbers_;
  Dictionary dictionary_;
  TextRun text_;
  std::string scratch_;
};

}  // namespace sortal
