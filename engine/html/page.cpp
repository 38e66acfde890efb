#include "engine/html/page.h"

#include <fmt/core.h>

namespace sortal {
namespace {

constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --ink: #1c2128; --quiet: #59636e; --rule: #d9dee4; --paper: #fff; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6eaef; --quiet: #9ca6b2; --rule: #39414b; --paper: #14181d; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 72rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule); }
.note { color: var(--quiet); }
.grid { display: grid; gap: 1rem 2rem; grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)); }
.scroll { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .7rem; border-bottom: 1px solid var(--rule); text-align: right; }
th { color: var(--quiet); font-weight: 600; vertical-align: bottom; }
.name { text-align: left; }
figure { margin: 0; max-width: 40rem; }
figcaption { font-weight: 600; }
svg { max-width: 100%; height: auto; }
svg text { fill: var(--quiet); font-size: 12px; }
svg .rule { stroke: var(--rule); }
.legend span { margin-right: 1rem; white-space: nowrap; display: inline-block; font-size: 13px; }
)";

std::string table_row(std::string_view cell_tag, const TextRow& cells, size_t name_columns) {
  std::string html = "<tr>";
  for (size_t i = 0; i < cells.size(); ++i) {
    html +=
        fmt::format("<{0}{1}>{2}</{0}>", cell_tag, i < name_columns ? " class=\"name\"" : "", escape_html(cells[i]));
  }
  return html + "</tr>\n";
}

}  // namespace

std::string escape_html(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  constexpr std::string_view kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string html;
  html.reserve(text.size());
  for (const char c : text) {
    const size_t special = kSpecial.find(c);
    html += special == std::string_view::npos ? std::string_view(&c, 1) : kEntities[special];
  }
  return html;
}

std::string html_element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>\n", tag, escape_html(text));
}

std::string html_table(const TextRow& header_text, const std::vector<TextRow>& rows_text, size_t name_columns) {
  std::string html = "<div class=\"scroll\"><table>\n" + table_row("th", header_text, name_columns);
  for (const TextRow& row : rows_text) html += table_row("td", row, name_columns);
  return html + "</table></div>\n";
}

std::string html_page(std::string_view title, std::string_view body_html, std::string_view more_style) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}{}</style>
</head>
<body>
{}</body>
</html>
)",
                     escape_html(title), kPageStyle, more_style, body_html);
}

}  // namespace sortal
