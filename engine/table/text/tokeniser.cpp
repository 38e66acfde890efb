#include "engine/table/text/tokeniser.h"

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/table/text/tokeniser.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sortal::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using ByteTag = hn::CappedTag<uint8_t, 64>;

// Bit i is test(bytes[i]), for 64 bytes.
template <class Test>
HWY_INLINE uint64_t bits_where(const char* bytes, Test test) {
  const ByteTag tag;
  uint64_t bits = 0;
  for (size_t at = 0; at < 64; at += hn::Lanes(tag)) {
    uint64_t part = 0;
    hn::StoreMaskBits(tag, test(hn::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes) + at)),
                      reinterpret_cast<uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

HWY_INLINE uint64_t bits_equal(const char* bytes, char wanted) {
  return bits_where(bytes, [wanted](auto lanes) HWY_ATTR { return hn::Eq(lanes, hn::Set(ByteTag(), wanted)); });
}

HWY_INLINE uint64_t running_parity(uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// Walks the text in steps of 64 bytes. The masks describe the current step.
class Scanner {
 public:
  Scanner(std::string_view text, char separator, bool in_quotes)
      : text_(text), separator_(separator), in_quotes_(in_quotes ? ~uint64_t{0} : 0) {}

  HWY_INLINE void step(size_t at) {
    const char* bytes = text_.data() + at;
    const uint64_t valid = text_.size() - at >= 64 ? ~uint64_t{0} : (uint64_t{1} << (text_.size() - at)) - 1;
    const uint64_t feeds = bits_equal(bytes, '\n');
    const uint64_t before_feeds = feeds >> 1 | uint64_t{bytes[64] == '\n'} << 63;
    line_ends = (feeds | (bits_equal(bytes, '\r') & ~before_feeds)) & valid;
    cell_ends = (bits_equal(bytes, separator_) & valid) | line_ends;
    uint64_t quotes = bits_equal(bytes, '"') & valid;
    if ((quotes | in_quotes_) != 0) {
      const uint64_t quoted = quoted_bytes(at, quotes);
      quoted_line_ends |= line_ends & quoted;
      line_ends &= ~quoted;
      cell_ends &= ~quoted;
      in_quotes_ = -(quoted >> 63);
    }
    may_open_ = (cell_ends | quotes) >> 63;
  }
  bool in_quotes() const { return in_quotes_ != 0; }

  uint64_t cell_ends = 0;
  uint64_t line_ends = 0;
  uint64_t quoted_line_ends = 0;  // Of all steps so far.

 private:
  // Takes the quotes that are ordinary characters out of `quotes`.
  HWY_INLINE uint64_t quoted_bytes(size_t at, uint64_t& quotes) const {
    uint64_t after_spaces = 0;
    for (;;) {
      const uint64_t quoted = running_parity(quotes) ^ in_quotes_;
      const uint64_t doubtful = quotes & quoted & ~((cell_ends | quotes) << 1 | may_open_ | after_spaces);
      if (doubtful == 0) return quoted;
      const uint64_t first = doubtful & -doubtful;
      (only_spaces_precede(at + std::countr_zero(first)) ? after_spaces : quotes) ^= first;
    }
  }

  bool only_spaces_precede(size_t at) const {
    while (at > 0 && text_[at - 1] == ' ' && separator_ != ' ') --at;
    return at == 0 || text_[at - 1] == separator_ || text_[at - 1] == '\n' || text_[at - 1] == '\r';
  }

  std::string_view text_;
  char separator_;
  uint64_t in_quotes_;
  uint64_t may_open_ = 1;
};

// Writes base + i for each set bit i. It may write 64 entries whatever the count.
HWY_INLINE void store_positions(uint64_t bits, uint32_t base, uint32_t* HWY_RESTRICT positions) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX3_DL
  const hn::ScalableTag<uint32_t> tag;
  for (int part = 0; part < 4; ++part, bits >>= 16, base += 16) {
    const uint64_t low = bits & 0xFFFF;
    hn::StoreU(hn::CompressBits(hn::Iota(tag, 0) + hn::Set(tag, base), reinterpret_cast<const uint8_t*>(&low)), tag,
               positions);
    positions += std::popcount(low);
  }
#else
  for (; bits != 0; positions += 8) {
    for (int i = 0; i < 8; ++i, bits &= bits - 1) positions[i] = base + std::countr_zero(bits);
  }
#endif
}

size_t mark_cells(std::string_view text, char separator, uint32_t* HWY_RESTRICT starts,
                  uint32_t* HWY_RESTRICT first_cells, bool* quoted_line_ends, bool* ascii) {
  Scanner scanner(text, separator, false);
  size_t cells = 0;
  size_t records = 0;
  uint64_t high_bytes = 0;
  starts[0] = first_cells[0] = 0;
  for (size_t at = 0; at < text.size(); at += 64) {
    scanner.step(at);
    high_bytes |=
        bits_where(text.data() + at, [](auto lanes) HWY_ATTR { return hn::TestBit(lanes, hn::Set(ByteTag(), 0x80)); });
    store_positions(scanner.cell_ends, at + 1, starts + cells + 1);
    for (uint64_t ends = scanner.line_ends; ends != 0; ends &= ends - 1) {
      first_cells[++records] = cells + std::popcount(scanner.cell_ends & (ends ^ (ends - 1)));
    }
    cells += std::popcount(scanner.cell_ends);
  }
  *quoted_line_ends = scanner.quoted_line_ends != 0;
  *ascii = high_bytes == 0;
  return records;
}

void scan_record_ends(std::string_view text, char separator, bool in_quotes, RecordEnds* ends) {
  Scanner scanner(text, separator, in_quotes);
  for (size_t at = 0; at < text.size(); at += 64) {
    scanner.step(at);
    if (scanner.line_ends == 0) continue;
    if (ends->first == 0) ends->first = at + std::countr_zero(scanner.line_ends) + 1;
    ends->last = at + 64 - std::countl_zero(scanner.line_ends);
  }
  ends->ends_in_quotes = scanner.in_quotes();
}

}  // namespace
}  // namespace sortal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sortal {

HWY_EXPORT(mark_cells);
HWY_EXPORT(scan_record_ends);

void Marks::find(std::string_view text, char separator) {
  if (const size_t needed = text.size() + kTextPadding; capacity_ < needed) {
    capacity_ = needed;
    starts_ = std::make_unique_for_overwrite<uint32_t[]>(capacity_);
    first_cells_ = std::make_unique_for_overwrite<uint32_t[]>(capacity_);
  }
  text_ = text.data();
  records_ =
      HWY_DYNAMIC_DISPATCH(mark_cells)(text, separator, starts_.get(), first_cells_.get(), &quoted_line_ends_, &ascii_);
}

std::string_view squeeze_spaces(const Marks& marks, std::string& buffer) {
  buffer.clear();
  for (size_t record = 0; record < marks.records(); ++record) {
    const size_t start = buffer.size();
    for (size_t position = 0; position < marks.cells_in(record); ++position) {
      const std::string_view cell = marks.cell(record, position);
      if (cell.empty() || cell == "\r") continue;
      if (buffer.size() > start) buffer += ' ';
      buffer += cell;
    }
    buffer += '\n';
  }
  buffer.append(kTextPadding, '\n');
  return std::string_view(buffer).substr(0, buffer.size() - kTextPadding);
}

RecordEnds find_record_ends(std::string_view text, char separator, bool starts_in_quotes) {
  RecordEnds ends;
  if (starts_in_quotes || text.find('"') != std::string_view::npos) {
    HWY_DYNAMIC_DISPATCH(scan_record_ends)(text, separator, starts_in_quotes, &ends);
    return ends;
  }
  // Without quotes, only the two ends of the text matter.
  const char* bytes = text.data();
  const auto ends_line = [&](size_t at) { return bytes[at] == '\n' || (bytes[at] == '\r' && bytes[at + 1] != '\n'); };
  ends.last = text.size();
  while (ends.last > 0 && !ends_line(ends.last - 1)) --ends.last;
  ends.first = std::min<size_t>(ends.last, 1);
  while (ends.first < ends.last && !ends_line(ends.first - 1)) ++ends.first;
  return ends;
}

size_t count_lines(std::string_view text) {
  size_t lines = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    lines += text[at] == '\n' || (text[at] == '\r' && (at + 1 == text.size() || text[at + 1] != '\n'));
  }
  return lines;
}

}  // namespace sortal
#endif
