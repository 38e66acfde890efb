#include "engine/table/text/other_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/table/labelled/labelled_formats.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

using std::string_view_literals::operator""sv;

constexpr const char* kRData = "an R data file (.rds or .RData). Save the table with write.csv";
constexpr const char* kJson = "JSON, not delimited text. Save it as CSV";
constexpr const char* kMarkup = "HTML or XML, not delimited text. Save the table as CSV";
constexpr const char* kPacked =
    "Parquet or Arrow, which cannot be read from a pipe or an archive. Give the file itself";
constexpr const char* kNotHere =
    "a matrix or an alignment, and only a table can be read here. Give such a file by its name, with no table beside "
    "it";
constexpr const char* kArff = "an ARFF file. Save it as CSV";

constexpr auto kSignatures = std::to_array<std::pair<std::string_view, const char*>>({
    {"\xD0\xCF\x11\xE0",
     "an old Excel workbook (.xls), or one with a password. Save it as .xlsx without one, or as CSV"},
    {"PAR1\x15", kPacked},
    {"ARROW1\0"sv, kPacked},
    {"\xFF\xFF\xFF\xFF", "an Arrow stream. Save it as an Arrow file, as Parquet or as CSV"},
    {"{\"", kJson},
    {"[{", kJson},
    {"[\n", kJson},
    {"{\n", kJson},
    {"[\r\n", kJson},
    {"{\r\n", kJson},
    {"X\n\0\0\0"sv, kRData},
    {"RDX2\n", kRData},
    {"RDX3\n", kRData},
    {"##fileformat=VCF", kNotHere},
    {"%%MatrixMarket", kNotHere},
    {"\x89HDF\r\n", "an HDF5 file. Save the table as CSV, or load it in Python"},
    {"\x93NUMPY", "a NumPy file. Save it with numpy.savetxt, or load it in Python"},
    {"\x80\x04\x95", "a Python pickle. Save the table as CSV, or load it in Python"},
    {"\x80\x05\x95", "a Python pickle. Save the table as CSV, or load it in Python"},
    {"MATLAB 5.0 MAT-file", "a MATLAB file. Save the table with writetable"},
    {"SQLite format 3\0"sv, "an SQLite database. Save the table as CSV"},
    {"%PDF-", "a PDF file. Save the table as CSV"},
    {"7z\xBC\xAF", "a 7-Zip archive. Unpack it, and give the table"},
    {"Rar!\x1A\x07", "a RAR archive. Unpack it, and give the table"},
    {"<?xml ", kMarkup},
    {"<!DOCTYPE ", kMarkup},
    {"<!doctype ", kMarkup},
    {"<html", kMarkup},
    {"@relation ", kArff},
    {"@RELATION ", kArff},
});

// A line of residues under the first line, and then either `next` at the start of a line, or the residues are many.
bool has_sequence(std::string_view head, std::string_view next) {
  constexpr size_t kLongerThanAWord = 30;
  const size_t start = head.find('\n') + 1;
  const std::string_view line = head.substr(start, head.find_first_of("\r\n", start) - start);
  const auto is_residue = [](char c) { return is_ascii_letter(c) || c == '-' || c == '*' || c == '.' || c == '?'; };
  return start > 0 && !line.empty() && std::all_of(line.begin(), line.end(), is_residue) &&
         (line.size() > kLongerThanAWord || head.find(next) != std::string_view::npos);
}

}  // namespace

void refuse_other_formats(std::string_view head, const std::string& name) {
  const auto refuse = [&](const char* what) { throw InputError(fmt::format("{} is {}", name, what)); };
  for (const auto& [signature, what] : kSignatures) {
    if (head.starts_with(signature)) refuse(what);
  }
  if (const auto format = labelled_format_of(head)) {
    throw InputError(fmt::format("{} is {}, which cannot be read from a pipe or an archive. Give the file itself", name,
                                 name_of(*format)));
  }
  if (head.starts_with('%') &&
      (head.find("\n@relation ") != std::string_view::npos || head.find("\n@RELATION ") != std::string_view::npos)) {
    refuse(kArff);
  }
  if (head.starts_with('>') && has_sequence(head, "\n>")) refuse(kNotHere);
  if (head.starts_with('@') && has_sequence(head, "\n+")) refuse("a FASTQ file of reads, not a table");
}

}  // namespace sortal
