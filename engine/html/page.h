// Parts of a self-contained HTML page: no scripts, and nothing fetched. Arguments named `text` or `title` are
// escaped here; those named `html` are taken as they are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sortal {

// Safe between tags, and inside a quoted attribute.
std::string escape_html(std::string_view text);

// <tag>text</tag>
std::string html_element(std::string_view tag, std::string_view text);

// A paragraph of quiet text.
std::string html_note(std::string_view text);

// About how many pixels wide the text is in a chart, erring on the wide side.
double text_width(std::string_view text);
// The text, or as much of it as fits that width with an ellipsis.
std::string shortened(std::string_view text, double width);

using TextRow = std::vector<std::string>;

// The first `name_columns` columns are set to the left, and the rest, which hold numbers, to the right.
std::string html_table(const TextRow& header_text, const std::vector<TextRow>& rows_text, size_t name_columns = 1);

// A whole document, light or dark as the reader prefers. Its style sheet serves the charts and tables, and has the
// classes "note" (quiet text) and "grid" (children side by side where there is room).
std::string html_page(std::string_view title, std::string_view body_html, std::string_view more_style = {});

}  // namespace sortal
