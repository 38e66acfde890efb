// Reads a file of SPSS, Stata or SAS with ReadStat.
#include <fmt/core.h>
#include <readstat.h>

#include <algorithm>
#include <cctype>
#include <exception>
#include <memory>
#include <unordered_map>

#include "engine/readstat/file_ends.h"
#include "engine/readstat/time_formats.h"
#include "engine/table/labelled/labelled_file.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

using Format = LabelledFile::Format;

std::string text_or_empty(const char* text) { return text == nullptr ? "" : text; }
bool holds_text(readstat_value_t value) { return readstat_value_type_class(value) == READSTAT_TYPE_CLASS_STRING; }

// SPSS and SAS fill a text to its width with spaces.
std::string unpadded_text(readstat_value_t value) {
  std::string text = text_or_empty(readstat_string_value(value));
  return text.erase(text.find_last_not_of(' ') + 1);
}

class LabelledReader {
 public:
  LabelledReader(LabelledFile& file, std::string encoding, std::string encoding_option)
      : file_(file), encoding_(std::move(encoding)), encoding_option_(std::move(encoding_option)) {}

  void read(const std::vector<std::string>& catalogues) {
    for (const std::string& path : catalogues) parse(path, Format::kCatalogue);
    if (file_.format == Format::kTransport && !transport_file_has_one_table(file_.path)) {
      throw InputError(fmt::format("{} holds several tables. Export the one that you need by itself", file_.path));
    }
    parse(file_.path, file_.format);
    if (!is_whole()) refuse_as_damaged(file_.path, "it ends early");
    for (size_t column = 0; column < variables_.size(); ++column) {
      attach_labels(variables_[column], file_.columns[column]);
    }
  }

 private:
  struct Variable {
    std::string label_set;
    std::optional<TimeFormat> time = {};
    std::unordered_map<std::string, double> places = {};  // Of its texts.
  };
  struct LabelSet {
    std::map<double, std::string> of_numbers;
    std::map<std::string, std::string> of_texts;
  };

  // No exception may pass through the library.
  template <auto kHandle, class... Arguments>
  static int guarded(Arguments... arguments, void* context) {
    auto& self = *static_cast<LabelledReader*>(context);
    try {
      (self.*kHandle)(arguments...);
      return READSTAT_HANDLER_OK;
    } catch (...) {
      self.failure_ = std::current_exception();
      return READSTAT_HANDLER_ABORT;
    }
  }

  void parse(const std::string& path, Format format) {
    using Self = LabelledReader;
    const std::unique_ptr<readstat_parser_t, void (*)(readstat_parser_t*)> owner(readstat_parser_init(),
                                                                                 readstat_parser_free);
    readstat_parser_t* const parser = owner.get();
    WatchedInput input(parser);
    readstat_set_value_label_handler(parser, guarded<&Self::add_label, const char*, readstat_value_t, const char*>);
    if (format != Format::kCatalogue) {
      readstat_set_metadata_handler(parser, guarded<&Self::take_metadata, readstat_metadata_t*>);
      readstat_set_variable_handler(parser, guarded<&Self::add_variable, int, readstat_variable_t*, const char*>);
      readstat_set_fweight_handler(parser, guarded<&Self::mark_weight, readstat_variable_t*>);
      readstat_set_value_handler(parser, guarded<&Self::add_cell, int, readstat_variable_t*, readstat_value_t>);
    }
    if (!encoding_.empty()) readstat_set_file_character_encoding(parser, encoding_.c_str());
    constexpr decltype(&readstat_parse_sav) kParsers[] = {readstat_parse_sav,   readstat_parse_por,
                                                          readstat_parse_dta,   readstat_parse_sas7bdat,
                                                          readstat_parse_xport, readstat_parse_sas7bcat};
    const readstat_error_t status = kParsers[static_cast<size_t>(format)](parser, path.c_str(), this);
    if (failure_) std::rethrow_exception(failure_);
    if (format == Format::kStata && input.ended_within_a_read()) refuse_as_damaged(path, "it ends early");
    if (status == READSTAT_OK) return;
    if (status == READSTAT_ERROR_OPEN) throw InputError("cannot open " + path);
    if (status == READSTAT_ERROR_UNSUPPORTED_CHARSET ||
        (status >= READSTAT_ERROR_CONVERT && status <= READSTAT_ERROR_CONVERT_LONG_STRING)) {
      throw InputError(
          fmt::format("cannot read the text of {} as {}. Give its true encoding to {}, such as windows-1252", path,
                      encoding_.empty() ? "the file says it is written" : encoding_, encoding_option_));
    }
    refuse_as_damaged(path, readstat_error_message(status));
  }

  [[noreturn]] static void refuse_as_damaged(const std::string& path, std::string_view reason) {
    throw InputError(
        fmt::format("cannot read {}: it is cut short or damaged ({}). Copy or save the file again", path, reason));
  }

  bool is_whole() const {
    if (file_.columns.empty()) return false;
    const size_t rows = stated_rows_ > 0 ? stated_rows_ : file_.columns[0].cells.size();
    if (std::ranges::any_of(file_.columns, [&](auto& column) { return column.cells.size() != rows; })) return false;
    if (file_.format == Format::kTransport) return transport_file_is_whole(file_.path, row_bytes_);
    if (file_.format == Format::kStata) return stata_file_is_whole(file_.path);
    return file_.format != Format::kPortable || portable_file_is_whole(file_.path);
  }

  // SAS names a format in any letter case, and may add a width.
  std::string label_set_name(const char* given) const {
    std::string name = text_or_empty(given);
    if (file_.format != Format::kSas && file_.format != Format::kTransport) return name;
    for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    return name.erase(name.find_last_not_of("0123456789. ") + 1);
  }

  void take_metadata(readstat_metadata_t* metadata) { stated_rows_ = readstat_get_row_count(metadata); }

  void add_variable(int /*index*/, readstat_variable_t* variable, const char* label_set) {
    const char* const format = readstat_variable_get_format(variable);
    LabelledColumn& column = file_.columns.emplace_back();
    Variable& own = variables_.emplace_back(Variable{label_set_name(label_set)});
    if (file_.format == Format::kTransport) own.label_set = label_set_name(format);
    column.name = text_or_empty(readstat_variable_get_name(variable));
    row_bytes_ += readstat_variable_get_storage_width(variable);
    const readstat_measure_t measure = readstat_variable_get_measure(variable);
    if (measure == READSTAT_MEASURE_NOMINAL) column.measure = LabelledColumn::Measure::kNominal;
    if (measure == READSTAT_MEASURE_ORDINAL) column.measure = LabelledColumn::Measure::kOrdinal;
    if (readstat_variable_get_type_class(variable) == READSTAT_TYPE_CLASS_STRING) {
      column.kind = LabelledColumn::Kind::kText;
      return;
    }
    if (readstat_variable_get_type(variable) == READSTAT_TYPE_FLOAT) column.kind = LabelledColumn::Kind::kFloat;
    own.time = time_format_of(file_.format, text_or_empty(format));
    if (own.time) column.kind = own.time->kind;
  }

  void mark_weight(readstat_variable_t* variable) {
    const size_t column = readstat_variable_get_index(variable);
    if (column < file_.columns.size()) file_.columns[column].is_weight = true;
  }

  void add_label(const char* label_set, readstat_value_t value, const char* label) {
    LabelSet& set = label_sets_[label_set_name(label_set)];
    if (holds_text(value)) {
      set.of_texts[unpadded_text(value)] = text_or_empty(label);
    } else if (const double code = readstat_double_value(value); !std::isnan(code)) {
      set.of_numbers[code] = text_or_empty(label);
    }
  }

  void add_cell(int /*row*/, readstat_variable_t* variable, readstat_value_t value) {
    const size_t number = readstat_variable_get_index(variable);
    if (number >= variables_.size()) refuse_as_damaged(file_.path, "a cell has no variable");
    LabelledColumn& column = file_.columns[number];
    Variable& own = variables_[number];
    double cell = NAN;
    if (readstat_value_is_missing(value, variable) != 0 || is_missing_text(value, variable)) {
      column.coded_missing +=
          readstat_value_is_tagged_missing(value) != 0 || readstat_value_is_system_missing(value) == 0 ? 1 : 0;
    } else if (column.kind != LabelledColumn::Kind::kText) {
      cell = own.time ? own.time->seconds(readstat_double_value(value)) : readstat_double_value(value);
    } else if (std::string text = unpadded_text(value); !text.empty()) {
      const auto [place, added] = own.places.try_emplace(text, column.texts.size());
      if (added) column.texts.push_back(std::move(text));
      cell = place->second;
    }
    // SPSS leaves out a case whose weight is missing or negative.
    column.cells.push_back(column.is_weight && !(cell > 0) ? 0 : cell);
  }

  // The library's own test is for numbers only.
  static bool is_missing_text(readstat_value_t value, const readstat_variable_t* variable) {
    if (!holds_text(value)) return false;
    for (int code = 0; code < readstat_variable_get_missing_ranges_count(variable); ++code) {
      const readstat_value_t missing = readstat_variable_get_missing_range_lo(variable, code);
      if (holds_text(missing) && unpadded_text(missing) == unpadded_text(value)) return true;
    }
    return false;
  }

  void attach_labels(const Variable& variable, LabelledColumn& column) const {
    const auto set = label_sets_.find(variable.label_set);
    if (set == label_sets_.end() || variable.time) return;
    if (column.kind != LabelledColumn::Kind::kText) column.labels = set->second.of_numbers;
    for (const auto& [text, label] : set->second.of_texts) {
      if (const auto place = variable.places.find(text); place != variable.places.end()) {
        column.labels[place->second] = label;
      }
    }
  }

  LabelledFile& file_;
  std::string encoding_;
  std::string encoding_option_;
  std::vector<Variable> variables_;
  std::map<std::string, LabelSet> label_sets_;
  int64_t stated_rows_ = -1;
  size_t row_bytes_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

extern "C" void sortal_readstat_entry(LabelledFile& file, const std::vector<std::string>& catalogues,
                                      const std::string& encoding, const std::string& encoding_option) {
  LabelledReader(file, encoding, encoding_option).read(catalogues);
}

}  // namespace sortal
