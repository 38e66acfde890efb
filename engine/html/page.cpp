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
figure { margin: 0; }
figcaption { font-weight: 600; }
svg { max-width: 100%; height: auto; }
svg text { fill: var(--quiet); font-size: 12px; }
svg .rule { stroke: var(--rule); }
svg text.ink { fill: var(--ink); }
.graph text { text-anchor: middle; }
.graph .arc { fill: none; stroke: var(--quiet); }
.graph .dashed { stroke-dasharray: 4 3; }
.graph .tip { fill: var(--quiet); }
.graph .box { fill: #0072b22b; stroke: #2b8fca; stroke-width: 1.5; }
.graph .round { fill: #8888881a; stroke: var(--quiet); }
.graph .pointed { fill: #009e732b; stroke: #009e73; }
.ranges { table-layout: fixed; width: 100%; min-width: 56rem; font-size: 14px; }
.ranges td { padding-block: 0; }
.ranges td:nth-child(2) { width: 4.5rem; }
.ranges td:nth-child(3) { width: 10rem; color: var(--quiet); }
.ranges td:nth-child(4) { width: 400px; padding: 0; }
.ranges tr:last-child td { border: 0; }
.ranges svg { display: block; }
.dots { fill: currentColor; opacity: .65; }
.dots path { stroke: currentColor; stroke-linecap: round; }
svg .names text { fill: var(--ink); font-size: 15px; font-weight: 700; paint-order: stroke; stroke: var(--paper);
                  stroke-width: 3; }
.profile { fill: none; stroke-width: 2; stroke-linecap: round; stroke-linejoin: round; opacity: .9; }
.swatch { display: inline-block; width: .7rem; height: .7rem; margin-right: .3rem; border-radius: 50%; }
summary { cursor: pointer; color: var(--quiet); }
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

// Of one byte of UTF-8, at 12 pixels. Characters of three bytes or more are mostly of the wide scripts.
double byte_width(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  if (code >= 0x80) return code >= 0xE0 ? 12.5 : code >= 0xC0 ? 8 : 0;
  if (std::string_view(" ,.:;()|'fijlrt").find(byte) != std::string_view::npos) return 4.5;
  if (std::string_view("mwMW%@=<>&").find(byte) != std::string_view::npos) return 11;
  return code >= 'A' && code <= 'Z' ? 8.6 : 7.5;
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

std::string html_note(std::string_view text) { return "<p class=\"note\">" + escape_html(text) + "</p>\n"; }

double text_width(std::string_view text) {
  double width = 0;
  for (const char byte : text) width += byte_width(byte);
  return width;
}

std::string shortened(std::string_view text, double width) {
  if (text_width(text) <= width) return std::string(text);
  constexpr std::string_view kEllipsis = "…";
  size_t end = 0;
  for (double used = text_width(kEllipsis); end < text.size() && (used += byte_width(text[end])) <= width;) ++end;
  return std::string(text.substr(0, end)).append(kEllipsis);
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
