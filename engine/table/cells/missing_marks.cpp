#include "engine/table/cells/missing_marks.h"

#include <string>

#include "engine/table/cells/number_text.h"
#include "engine/table/unicode.h"

namespace sortal {

bool is_lettered_mark(std::string_view text) {
  return text.size() == 2 && text[0] == '.' && (is_ascii_letter(text[1]) || text[1] == '_');
}

bool is_missing_mark(std::string_view text) {
  for (const std::string_view mark : {".", "*", "NULL", "null", "Null", "(null)", "[NULL]", "#NULL!", "\\N", "<NA>"}) {
    if (text == mark) return true;
  }
  return is_lettered_mark(text);
}

bool is_missing_code(double number) {
  if (!(number <= -7)) return false;
  const std::string digits = number_name(-number);
  if (!is_whole(number)) return number < -99 && digits.find_first_not_of("9.") == std::string::npos;
  const size_t other = digits.find_first_not_of(digits[0]);
  if (other == std::string::npos) return digits[0] >= '6';
  return digits[0] == '9' && other + 1 == digits.size() && digits.back() >= '6';
}

}  // namespace sortal
