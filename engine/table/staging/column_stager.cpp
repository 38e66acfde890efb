#include "engine/table/staging/column_stager.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "engine/table/cells/one_byte_cells.h"
#include "engine/table/columns/number_summary.h"
#include "engine/table/csv_cell.h"
#include "engine/table/limits.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/unicode.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kEntriesToShowText = 2048;
constexpr size_t kNarrowEntries = 256;

struct ByteFields {
  static constexpr bool kQuoted = false;

  std::span<const uint8_t> bytes;

  size_t size() const { return bytes.size(); }
  std::string_view operator[](size_t row) const { return {reinterpret_cast<const char*>(&bytes[row]), 1}; }
  static bool has_room(std::string_view /*field*/) { return true; }
};

Form first_form_of(Intake intake) {
  if (intake == Intake::kSkip) return Form::kAbsent;
  if (intake == Intake::kText) return Form::kText;
  return intake == Intake::kNumbers ? Form::kNumbers : Form::kWide;
}

}  // namespace

ColumnStager::ColumnStager(const Lexicon& lexicon, Intake intake)
    : lexicon_(&lexicon), intake_(intake), first_form_(first_form_of(intake)), form_(first_form_) {}

void ColumnStager::add_field(std::string_view field, bool quoted) {
  if (form_ == Form::kWide) {
    uint32_t entry = dictionary_.find(field);
    if (entry == Dictionary::kNoEntry) {
      if (const Form form = better_form(); form != Form::kWide) {
        leave_dictionary(form);
      } else {
        const std::string_view text = clean(field, quoted);
        entry = dictionary_.add(field, text, read_cell(text, !quoted || field.find('"') != std::string_view::npos));
      }
    }
    if (form_ == Form::kWide) {
      *room_in(entries_, 1) = entry;
      ++rows_;
      return;
    }
  }
  const std::string_view text = clean(field, quoted);
  add_cell(text, form_ == Form::kText ? Cell() : read_cell(text));
}

void ColumnStager::add_bytes(std::span<const uint8_t> bytes) {
  size_t found = 0;
  if (form_ == Form::kWide) {
    found = look_up_bytes(bytes, dictionary_.known_bytes(), dictionary_.entries_of_known_bytes(),
                          room_in(entries_, bytes.size()));
    rows_ += found;
  }
  if (found < bytes.size()) add_fields(ByteFields{bytes.subspan(found)});
}

void ColumnStager::add_indexed(std::span<const uint16_t> indices, size_t texts,
                               const std::function<std::string(size_t)>& text_of) {
  std::vector<uint32_t> entry_of(texts, Dictionary::kNoEntry);
  for (size_t row = 0; row < indices.size(); ++row) {
    if (form_ == Form::kWide) {
      uint16_t* entry = room_in(entries_, indices.size() - row);
      const size_t first = row;
      for (; row < indices.size() && entry_of[indices[row]] != Dictionary::kNoEntry; ++row) {
        *entry++ = entry_of[indices[row]];
      }
      rows_ += row - first;
      if (row == indices.size()) return;
    }
    add_field(text_of(indices[row]), false);
    if (form_ == Form::kWide) entry_of[indices[row]] = entries_[rows_ - 1];
  }
}

void ColumnStager::add_numbers(std::span<const double> numbers) {
  const NumberSummary summary = summarise_numbers(numbers);
  const double low = summary.low;
  const double high = summary.high;
  if (form_ == Form::kWide && summary.whole && high - low < kNarrowEntries - 1 && std::fabs(low) < kLongNumber) {
    std::vector<uint16_t> indices(numbers.size());
    for (size_t row = 0; row < numbers.size(); ++row) {
      indices[row] = std::isnan(numbers[row]) ? 0 : static_cast<uint16_t>(numbers[row] - low + 1);
    }
    add_indexed(indices, kNarrowEntries,
                [&](size_t index) { return index == 0 ? "" : number_name(low + (index - 1)); });
  } else if (form_ == Form::kText || low < -kMaxNumber || high > kMaxNumber) {
    form_ = Form::kText;
    for (const double number : numbers) add_text(std::isnan(number) ? "" : number_name(number));
  } else {
    form_ = Form::kNumbers;
    std::transform(numbers.begin(), numbers.end(), room_in(numbers_, numbers.size()),
                   [](double number) { return std::isnan(number) ? tagged_nan(0) : number + 0.0; });
    rows_ += numbers.size();
  }
}

size_t ColumnStager::storage_words() const {
  if (form_ == Form::kNumbers) return rows_;
  if (form_ != Form::kWide) return 0;
  return (rows_ * (dictionary_.size() <= kNarrowEntries ? 1 : 2) + 7) / 8;
}

Strip ColumnStager::finish(Piece& piece, size_t place) {
  Strip strip{std::exchange(form_, first_form_), static_cast<uint32_t>(place)};
  const size_t rows = std::exchange(rows_, 0);
  earlier_rows_ += rows;
  void* const storage = piece.storage.get() + place;
  if (strip.form == Form::kText) {
    strip.place = piece.texts.size();
    piece.texts.push_back(text_);  // A copy has no spare room.
    text_.bytes.clear();
    text_.ends.clear();
  } else if (strip.form == Form::kNumbers) {
    lexicon_->tag_missing_numbers({numbers_.data(), rows});
    std::copy_n(numbers_.data(), rows, static_cast<double*>(storage));
  } else if (strip.form == Form::kWide && dictionary_.size() <= kNarrowEntries) {
    strip.form = Form::kNarrow;
    std::copy_n(entries_.data(), rows, static_cast<uint8_t*>(storage));
  } else if (strip.form == Form::kWide) {
    std::copy_n(entries_.data(), rows, static_cast<uint16_t*>(storage));
  }
  return strip;
}

Cell ColumnStager::read_cell(std::string_view text, bool quoted) {
  const Cell cell = lexicon_->read(text, quoted);
  const double size = std::fabs(cell.number);
  if (size >= 1e3 && size < 1e6 && text.size() > 4 &&
      text[text.size() - 4] == (lexicon_->style().decimal_mark == '.' ? ',' : '.')) {
    least_grouped_ = std::min(least_grouped_, size);
  }
  return cell;
}

// Declines a field that doubles cannot hold, or that is at fault.
bool ColumnStager::read_number(std::string_view field, bool quoted, double& number) {
  if (field.empty()) {
    number = tagged_nan(0);
    return true;
  }
  if (field.back() == '\r') field.remove_suffix(1);
  const bool may_be_padded = field.size() > 1 && (static_cast<int>(field[0] == '0') & is_digit(field[1])) != 0;
  if (!may_be_padded && parse_plain_number(field, lexicon_->style().decimal_mark, number) &&
      std::fabs(number) < kLongNumber) {
    return true;
  }
  if (quoted && !unquote(field, scratch_)) return false;
  const Cell cell = read_cell(trimmed(field));
  number = cell.number;
  return cell.kind == CellKind::kNumber || cell.kind == CellKind::kMissing;
}

std::string_view ColumnStager::clean(std::string_view field, bool quoted) {
  if (!quoted) {
    field = trimmed(field);
  } else if (!unquote(field, scratch_)) {
    throw CellFault{rows_, stray_quote_message(field)};
  } else if (field.starts_with('\'')) {
    field = trimmed(without_formula_guard(field));
  }
  if (field.size() > kMaxCellBytes) {
    throw CellFault{
        rows_,
        fmt::format("the cell has {} bytes, and the limit is 1 MiB. Check its quotes, or leave the column out with {}",
                    field.size(), spelled("ignore"))};
  }
  return field;
}

void ColumnStager::add_cell(std::string_view text, Cell cell) {
  if (form_ == Form::kNumbers && cell.kind != CellKind::kNumber && cell.kind != CellKind::kMissing) {
    form_ = Form::kText;
    const size_t rows = std::exchange(rows_, 0);
    for (size_t row = 0; row < rows; ++row) add_text(lexicon_->text_of(numbers_[row]));
  }
  if (form_ == Form::kText) return add_text(text);
  *room_in(numbers_, 1) = cell.number;
  ++rows_;
}

Form ColumnStager::better_form() const {
  // One number may have several entries, such as 5 and "5".
  const size_t numbers = dictionary_.entries_of(CellKind::kNumber);
  if (intake_ == Intake::kAny && numbers > 2 * most_numbers_as_names(dictionary_.all_whole()) &&
      numbers > dictionary_.size() / 2) {
    return Form::kNumbers;
  }
  const bool all_differ = intake_ == Intake::kAny && dictionary_.size() >= kEntriesToShowText &&
                          dictionary_.size() == earlier_rows_ + rows_;
  return all_differ || dictionary_.is_full() ? Form::kText : Form::kWide;
}

void ColumnStager::leave_dictionary(Form form) {
  first_form_ = form_ = form;
  const size_t rows = std::exchange(rows_, 0);
  for (size_t row = 0; row < rows; ++row) add_cell(dictionary_.text(entries_[row]), dictionary_.cell(entries_[row]));
  entries_ = std::vector<uint16_t>();
  dictionary_.close();
}

void ColumnStager::add_text(std::string_view text) {
  if (text_.bytes.size() + text.size() > UINT32_MAX)
    throw CellFault{rows_, "the column has too much text. Leave it out"};
  text_.push_back(text);
  ++rows_;
}

}  // namespace sortal
