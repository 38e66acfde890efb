#include "engine/table/text/head.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "engine/table/cells/lexicon.h"
#include "engine/table/limits.h"
#include "engine/table/text/file_layout.h"
#include "engine/table/text/other_formats.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr size_t kHeadBytes = size_t{64} << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

}  // namespace

Head::Head(TextSource& source, const TextFormat& format) : name_(source.name()) {
  // Enough lines to judge by, unless they are very long.
  for (size_t bytes = kHeadBytes;; bytes *= 4) {
    load(source.head(bytes), bytes, format.skip_rows);
    split(format.separator.value_or(','));
    if (whole_file_ || bytes >= kMaxRowBytes || records() >= (bytes < 64 * kHeadBytes ? 16 : 2)) break;
  }
}

void Head::load(std::string_view head, size_t asked, size_t skip_lines) {
  if (skip_lines == 0) refuse_other_formats(head, name_);
  file_bytes_ = head.size();
  whole_file_ = head.size() < asked;
  skipped_ = head.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  for (first_line_ = 1; first_line_ <= skip_lines && skipped_ < head.size(); ++first_line_) {
    const size_t end = std::min(head.find_first_of("\r\n", skipped_), head.size() - 1);
    skipped_ = end + (head.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  text_ = head.substr(skipped_);
  if (whole_file_ && !text_.ends_with('\n')) text_ += '\n';
  text_.append(kTextPadding, '\n');
}

void Head::split(char separator, bool aligned) {
  separator_ = separator;
  aligned_ = aligned;
  written_.find(text(), separator);
  if (aligned) squeezed_.find(squeeze_spaces(written_, squeezed_text_), separator);
}

uint64_t Head::offset_of(size_t record) const { return std::min(skipped_ + text_before(record).size(), file_bytes_); }

bool Head::is_blank(size_t record) const { return cells_in(record) == 1 && trimmed(marks().cell(record, 0)).empty(); }

std::string Head::cell(size_t record, size_t position) const {
  if (position >= cells_in(record)) return {};
  std::string scratch;
  std::string_view field = marks().cell(record, position);
  unquote(field, scratch);
  return std::string(field);
}

size_t Head::filled_cells(size_t record) const {
  size_t filled = 0;
  for (size_t position = 0; position < cells_in(record); ++position) filled += !cell(record, position).empty();
  return filled;
}

std::pair<size_t, size_t> Head::usual_width() const {
  std::map<size_t, size_t> counts;
  for (size_t record = 0; record < records(); ++record) counts[cells_in(record)] += !is_blank(record);
  std::pair<size_t, size_t> usual{0, 0};
  for (size_t record = 0; record < records(); ++record) {
    const size_t width = cells_in(record);
    if (!is_blank(record) && counts[width] > usual.second) usual = {width, counts[width]};
  }
  return usual;
}

void Head::fail(uint64_t line, const std::string& message) const {
  throw InputError(fmt::format("{}, line {}: {}", name_, line, message));
}

void Head::fail_without_header() const {
  const std::string_view rest = text().substr(text_before(records()).size());
  if (rest.empty()) {
    throw InputError(fmt::format("{} is empty{}. It needs a header and at least one row", name_,
                                 first_line_ > 1 ? " below the skipped lines" : ""));
  }
  fail(line_of(records()), unfinished_record_message(find_record_ends(rest, separator_).ends_in_quotes, rest.size()));
}

}  // namespace sortal
