#include "engine/table/unicode.h"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "kernels/base/errors.h"

namespace sortal {
namespace {

// Negative for bytes that are not UTF-8.
UChar32 next_code_point(std::string_view text, size_t& at) {
  UChar32 point = 0;
  U8_NEXT(text.data(), at, text.size(), point);  // NOLINT(bugprone-*): ICU's macro.
  return point;
}

std::string normalised(const icu::Normalizer2* (*instance)(UErrorCode&), std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  if (const icu::Normalizer2* form = instance(status)) form->normalizeUTF8(0, text, sink, nullptr, status);
  if (U_FAILURE(status)) throw SystemError(fmt::format("cannot normalise text: {}", u_errorName(status)));
  return result;
}

// Normal form KC, but for the characters that it would give another meaning: 10² is not 102.
const icu::Normalizer2* plain_forms(UErrorCode& status) {
  const icu::Normalizer2* const compatibility = icu::Normalizer2::getNFKCInstance(status);
  if (U_FAILURE(status)) return nullptr;
  static const auto* const changed = [&] {
    static icu::UnicodeSet set(u"[^[:dt=Super:][:dt=Sub:][:dt=Fraction:][:dt=Circle:]]", status);
    set.freeze();
    return &set;
  }();
  static const icu::FilteredNormalizer2 form(*compatibility, *changed);
  return &form;
}

}  // namespace

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
}

size_t valid_utf8_length(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    if (next_code_point(text, at) < 0) return start;
  }
  return text.size();
}

std::string composed(std::string_view text) { return normalised(icu::Normalizer2::getNFCInstance, text); }
std::string compatible(std::string_view text) { return normalised(plain_forms, text); }

std::string folded(std::string_view text) {
  std::string result;
  if (!is_ascii(text))
    return compatible(icu::UnicodeString::fromUTF8(compatible(text)).foldCase().toUTF8String(result));
  result = text;
  for (char& c : result) c = is_ascii_letter(c) ? static_cast<char>(c | 0x20) : c;
  return result;
}

bool case_is_style(std::string_view text) {
  UChar32 first_letter = 0;
  bool two_letters = false;
  size_t capitals = 0;
  size_t smalls = 0;
  for (size_t at = 0; at < text.size();) {
    const UChar32 point = next_code_point(text, at);
    if (point < 0 || !u_isalpha(point)) {
      capitals = smalls = 0;
      continue;
    }
    const bool capital = u_isupper(point);
    if (capital ? smalls > 0 : capitals > 1) return false;
    ++(capital ? capitals : smalls);
    if (first_letter == 0) first_letter = u_tolower(point);
    two_letters |= u_tolower(point) != first_letter;
  }
  return two_letters;
}

std::string shown(std::string_view text) {
  constexpr size_t kMostBytes = 60;
  std::string result = "'";
  size_t at = 0;
  while (at < std::min(text.size(), kMostBytes)) {
    const size_t start = at;
    const UChar32 point = next_code_point(text, at);
    const std::string_view bytes = text.substr(start, at - start);
    if (point >= 0 && !u_isISOControl(point)) {
      result += bytes;
      continue;
    }
    for (const char c : bytes) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return result + (at < text.size() ? "...'" : "'");
}

std::string shown_list(const std::vector<std::string>& texts, size_t most) {
  std::string list;
  for (size_t i = 0; i < std::min(texts.size(), most); ++i) list += (i == 0 ? "" : ", ") + shown(texts[i]);
  return texts.size() > most ? fmt::format("{} and {} more", list, texts.size() - most) : list;
}

}  // namespace sortal
