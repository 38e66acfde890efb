// UTF-8 text: checking it, comparing it, and showing it in a message.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sortal {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool is_ascii(std::string_view text);
// The length of the longest start of the text that is valid UTF-8.
size_t valid_utf8_length(std::string_view text);

std::string composed(std::string_view text);    // Normal form C.
std::string compatible(std::string_view text);  // Wide digits, ligatures and spaces become plain ones.
std::string folded(std::string_view text);      // Compatible, and without letter case.

// Whether the text has two different letters, and each word is in small letters, in capitals, or has one capital first.
// The case of such text is a matter of style. That of "a", "Aa" or "mW" may carry meaning.
bool case_is_style(std::string_view text);

// In single quotes, cut short, with control characters escaped.
std::string shown(std::string_view text);
// The first few, each as above, and how many more there are.
std::string shown_list(const std::vector<std::string>& texts, size_t most = 12);

}  // namespace sortal
