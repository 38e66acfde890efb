#include "engine/table/arrow/arrow_column.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <type_traits>
#include <vector>

#include "engine/table/cells/time_text.h"

namespace sortal {
namespace {

constexpr std::string_view kIntegerFormats = "cCsSiIlL";

bool bit_at(const void* bits, size_t at) { return (static_cast<const uint8_t*>(bits)[at / 8] >> at % 8 & 1) != 0; }

// An array, seen from one of its rows.
class ArrayView {
 public:
  ArrayView(const ArrowSchema& type, const ArrowArray& array, size_t first)
      : type_(&type),
        array_(&array),
        format_(type.format),
        first_(array.offset + first),
        validity_(array.null_count != 0 && array.n_buffers > 0 ? array.buffers[0] : nullptr) {}

  std::string_view format() const { return format_; }
  bool has_nulls() const { return validity_ != nullptr; }
  bool is_null(size_t row) const { return validity_ != nullptr && !bit_at(validity_, first_ + row); }
  bool boolean(size_t row) const { return bit_at(array_->buffers[1], first_ + row); }
  template <class Item>
  const Item* items() const {
    return static_cast<const Item*>(array_->buffers[1]) + first_;
  }
  const char* bytes(size_t buffer) const { return static_cast<const char*>(array_->buffers[2 + buffer]); }
  bool is_dictionary() const { return type_->dictionary != nullptr; }
  size_t dictionary_size() const { return array_->dictionary->length; }
  ArrayView dictionary() const { return {*type_->dictionary, *array_->dictionary, 0}; }

  // Calls visit with a pointer to the integers, of their own type.
  template <class Visit>
  auto with_integers(Visit visit) const {
    switch (format_[0]) {
      case 'c':
        return visit(items<int8_t>());
      case 'C':
        return visit(items<uint8_t>());
      case 's':
        return visit(items<int16_t>());
      case 'S':
        return visit(items<uint16_t>());
      case 'i':
        return visit(items<int32_t>());
      case 'I':
        return visit(items<uint32_t>());
      case 'l':
        return visit(items<int64_t>());
      default:
        return visit(items<uint64_t>());
    }
  }

 private:
  const ArrowSchema* type_;
  const ArrowArray* array_;
  std::string_view format_;
  size_t first_;
  const void* validity_;
};

template <class Offset>
class OffsetStrings {
 public:
  static constexpr bool kQuoted = false;

  OffsetStrings(const ArrayView& view, size_t rows)
      : view_(&view), offsets_(view.items<Offset>()), bytes_(view.bytes(0)), rows_(rows), nulls_(view.has_nulls()) {}

  size_t size() const { return rows_; }
  std::string_view operator[](size_t row) const {
    const size_t length = nulls_ && view_->is_null(row) ? 0 : offsets_[row + 1] - offsets_[row];
    return {bytes_ + offsets_[row], length};
  }
  bool has_room(std::string_view field) const { return bytes_ + offsets_[rows_] - field.data() >= 16; }

 private:
  const ArrayView* view_;
  const Offset* offsets_;
  const char* bytes_;
  size_t rows_;
  bool nulls_;
};

class ViewedStrings {
 public:
  static constexpr bool kQuoted = false;

  ViewedStrings(const ArrayView& view, size_t rows) : view_(&view), views_(view.items<View>()), rows_(rows) {}

  size_t size() const { return rows_; }
  std::string_view operator[](size_t row) const {
    const View& view = views_[row];
    const size_t length = view_->is_null(row) ? 0 : view.length;
    if (length <= kInlineBytes) return {reinterpret_cast<const char*>(&view) + sizeof view.length, length};
    return {view_->bytes(view.buffer) + view.offset, length};
  }
  bool has_room(std::string_view field) const {
    return field.size() <= kInlineBytes && field.data() < reinterpret_cast<const char*>(views_ + rows_ - 1);
  }

 private:
  static constexpr size_t kInlineBytes = 12;
  struct View {
    int32_t length;
    int32_t prefix;
    int32_t buffer;
    int32_t offset;
  };

  const ArrayView* view_;
  const View* views_;
  size_t rows_;
};

int64_t ticks_in_second(char unit) {
  return unit == 's' ? 1 : unit == 'm' ? 1'000 : unit == 'u' ? 1'000'000 : 1'000'000'000;
}

// Dates, times of day, timestamps (in UTC) and durations.
std::string time_text(const ArrayView& view, size_t row) {
  const std::string_view format = view.format();
  if (format == "tdD") return date_text(view.items<int32_t>()[row]);
  const bool narrow = format == "tts" || format == "ttm";
  const int64_t ticks = narrow ? view.items<int32_t>()[row] : view.items<int64_t>()[row];
  const int64_t in_second = ticks_in_second(format[2]);
  if (format[1] == 'D') return number_name(static_cast<double>(ticks) / static_cast<double>(in_second));
  if (format[1] == 't') return clock_text(ticks, in_second);
  const int64_t in_day = in_second * 86'400;
  const int64_t days = ticks / in_day - (ticks % in_day < 0 ? 1 : 0);
  if (format[1] == 'd') return date_text(days);
  return date_text(days) + " " + clock_text((ticks % in_day + in_day) % in_day, in_second);
}

// The format is "d:PRECISION,SCALE", with ",BITS" if they are not 128.
bool is_decimal128(std::string_view format) {
  return format.starts_with("d:") && (std::count(format.begin(), format.end(), ',') == 1 || format.ends_with(",128"));
}

std::string decimal_text(const ArrayView& view, size_t row) {
  const std::string_view format = view.format();
  int scale = 0;
  std::from_chars(format.data() + format.find(',') + 1, format.data() + format.size(), scale);
  const auto digits = std::bit_cast<__int128>(view.items<std::array<uint64_t, 2>>()[row]);
  if (scale == 0) return fmt::format("{}", digits);
  double number = 0;
  parse_plain_number(fmt::format("{}e{}", digits, -scale), '.', number);
  return number_name(number);
}

constexpr std::string_view kUuidFormat = "w:16";

std::string uuid_text(const ArrayView& view, size_t row) {
  std::string text;
  for (const uint8_t byte : view.items<std::array<uint8_t, 16>>()[row]) text += fmt::format("{:02x}", byte);
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

double float_at(const ArrayView& view, size_t row) {
  if (view.is_null(row)) return std::numeric_limits<double>::quiet_NaN();
  return view.format()[0] == 'g' ? view.items<double>()[row] : widen_as_written(view.items<float>()[row]);
}

size_t dictionary_index(const ArrayView& view, size_t row) {
  return view.with_integers([&](const auto* indices) { return static_cast<size_t>(indices[row]); });
}

// The slow way, which serves every type.
std::string text_at(const ArrayView& view, size_t row) {
  const std::string_view format = view.format();
  if (format == "n" || view.is_null(row)) return {};
  if (view.is_dictionary()) {
    const size_t index = dictionary_index(view, row);
    return index < view.dictionary_size() ? text_at(view.dictionary(), index) : "";
  }
  if (format == "u") return std::string(OffsetStrings<int32_t>(view, row + 1)[row]);
  if (format == "U") return std::string(OffsetStrings<int64_t>(view, row + 1)[row]);
  if (format == "vu") return std::string(ViewedStrings(view, row + 1)[row]);
  if (format == "b") return view.boolean(row) ? "true" : "false";
  if (format == kUuidFormat) return uuid_text(view, row);
  if (format[0] == 't') return time_text(view, row);
  if (format[0] == 'd') return decimal_text(view, row);
  if (format == "f" || format == "g") return std::isnan(float_at(view, row)) ? "" : number_name(float_at(view, row));
  return view.with_integers([&](const auto* integers) { return std::to_string(integers[row]); });
}

// Nulls, and indices outside the list, take the place after it.
template <class Index>
void stage_indexed(const ArrayView& view, const Index* indices, size_t rows, size_t texts, ColumnStager& stager,
                   const std::function<std::string(size_t)>& text_of) {
  std::vector<uint16_t> places(rows);
  for (size_t row = 0; row < rows; ++row) {
    places[row] = std::min<std::make_unsigned_t<decltype(+*indices)>>(indices[row], texts);
  }
  for (size_t row = 0; view.has_nulls() && row < rows; ++row) places[row] = view.is_null(row) ? texts : places[row];
  stager.add_indexed(places, texts + 1, [&](size_t place) { return place == texts ? "" : text_of(place); });
}

// Declines integers that a double may not hold.
bool stage_integers(const ArrayView& view, size_t rows, ColumnStager& stager) {
  std::vector<double> numbers(rows);
  const bool exact = view.with_integers([&](const auto* integers) {
    std::copy_n(integers, rows, numbers.begin());
    for (size_t row = 0; view.has_nulls() && row < rows; ++row) numbers[row] = view.is_null(row) ? NAN : numbers[row];
    return sizeof *integers < 8 ||
           std::none_of(numbers.begin(), numbers.end(), [](double number) { return std::fabs(number) >= kLongNumber; });
  });
  if (exact) stager.add_numbers(numbers);
  return exact;
}

void stage_floats(const ArrayView& view, size_t rows, ColumnStager& stager) {
  if (view.format() == "g" && !view.has_nulls()) return stager.add_numbers({view.items<double>(), rows});
  std::vector<double> numbers(rows);
  for (size_t row = 0; row < rows; ++row) numbers[row] = float_at(view, row);
  stager.add_numbers(numbers);
}

void stage_booleans(const ArrayView& view, size_t rows, ColumnStager& stager) {
  std::vector<uint8_t> values(rows);
  for (size_t row = 0; row < rows; ++row) values[row] = view.boolean(row) ? 1 : 0;
  stage_indexed(view, values.data(), rows, 2, stager, [](size_t value) { return value == 1 ? "true" : "false"; });
}

}  // namespace

bool is_readable(const ArrowSchema& type) {
  const std::string_view format = type.format;
  const bool integer = format.size() == 1 && kIntegerFormats.find(format) != std::string_view::npos;
  if (type.dictionary != nullptr) return integer && is_readable(*type.dictionary);
  const bool time = format.size() >= 3 && format[0] == 't' && format[1] != 'i';
  return integer || time || is_decimal128(format) || format == "vu" || format == kUuidFormat ||
         (format.size() == 1 && std::string_view("nbfguU").find(format) != std::string_view::npos);
}

std::vector<std::string> arrow_texts(const ArrowSchema& type, const ArrowArray& array) {
  std::vector<std::string> texts(array.length);
  for (size_t row = 0; row < texts.size(); ++row) texts[row] = text_at(ArrayView(type, array, 0), row);
  return texts;
}

void stage_arrow_column(const ArrowSchema& type, const ArrowArray& array, size_t first, size_t rows,
                        ColumnStager& stager) {
  const ArrayView view(type, array, first);
  const std::string_view format = view.format();
  if (view.is_dictionary()) {
    if (view.dictionary_size() < std::min<size_t>(16 * rows, UINT16_MAX)) {
      return view.with_integers([&](const auto* indices) {
        stage_indexed(view, indices, rows, view.dictionary_size(), stager,
                      [values = view.dictionary()](size_t index) { return text_at(values, index); });
      });
    }
  } else {
    if (format == "u") return stager.add_fields(OffsetStrings<int32_t>(view, rows));
    if (format == "U") return stager.add_fields(OffsetStrings<int64_t>(view, rows));
    if (format == "vu") return stager.add_fields(ViewedStrings(view, rows));
    if (format == "b") return stage_booleans(view, rows, stager);
    if (format == "f" || format == "g") return stage_floats(view, rows, stager);
    if (kIntegerFormats.find(format[0]) != std::string_view::npos && stage_integers(view, rows, stager)) return;
  }
  for (size_t row = 0; row < rows; ++row) stager.add_field(text_at(view, row), false);
}

}  // namespace sortal
