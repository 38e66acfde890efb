// A file of SPSS, Stata or SAS in memory: its cells, and what it says of them. engine/readstat fills it.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sortal {

// Two bytes a cell while all are small whole numbers, as most of a survey's are. NaN is missing.
class PackedNumbers {
 public:
  size_t size() const { return small_.size() + wide_.size(); }
  double operator[](size_t row) const {
    if (row >= small_.size()) return wide_[row - small_.size()];
    return small_[row] == kMissing ? NAN : static_cast<double>(small_[row]);
  }
  void push_back(double number) {
    const bool fits = std::isnan(number) || (std::fabs(number) <= INT16_MAX && number == static_cast<int16_t>(number));
    if (!fits || !wide_.empty()) return wide_.push_back(number);
    small_.push_back(std::isnan(number) ? kMissing : static_cast<int16_t>(number));
  }

 private:
  static constexpr int16_t kMissing = INT16_MIN;

  std::vector<int16_t> small_;  // The cells before the first that does not fit.
  std::vector<double> wide_;
};

struct LabelledColumn {
  // A cell of text is a place in `texts`. Dates and moments are seconds from the start of 1970.
  enum class Kind : uint8_t { kDouble, kFloat, kText, kDate, kMoment, kClock };
  enum class Measure : uint8_t { kOther, kNominal, kOrdinal };

  std::string name;
  Kind kind = Kind::kDouble;
  Measure measure = Measure::kOther;
  bool is_weight = false;
  PackedNumbers cells;
  std::vector<std::string> texts;
  std::map<double, std::string> labels;  // By cell.
  uint64_t coded_missing = 0;            // Cells that held a code which the file calls missing.
};

struct LabelledFile {
  enum class Format : uint8_t { kSav, kPortable, kStata, kSas, kTransport, kCatalogue };

  std::string path;
  Format format = Format::kSav;
  std::vector<LabelledColumn> columns = {};
};

// The module's entry. Fills the file's columns, or throws InputError. The catalogues hold the labels of a SAS file.
// An empty encoding is the file's own. `encoding_option` is for messages.
using ReadLabelled = void(LabelledFile& file, const std::vector<std::string>& catalogues, const std::string& encoding,
                          const std::string& encoding_option);

}  // namespace sortal
