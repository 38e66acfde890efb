#include "engine/table/labelled/labelled_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "engine/system/files.h"
#include "engine/system/module.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"

namespace sortal {
namespace {

constexpr size_t kLabelledHeadBytes = 512;

// Before version 13 of Stata: the format's number, the order of bytes, 1 and 0.
bool is_old_stata(std::string_view head) {
  return head.size() > 4 && head[0] >= 102 && head[0] <= 115 && (head[1] == 1 || head[1] == 2) && head[2] == 1 &&
         head[3] == 0;
}

// The signature follows 200 bytes of greeting and a table of 256 characters, in lines of 80.
bool is_portable(std::string_view head) {
  std::string text(head.substr(0, kLabelledHeadBytes));
  std::erase_if(text, [](char c) { return c == '\r' || c == '\n'; });
  const size_t signature = text.find("SPSSPORT");
  return signature != std::string::npos && text.rfind("0123456789ABCDEF", signature) != std::string::npos;
}

// SAS keeps a library's formats in formats.sas7bcat. Publishers often name the catalogue after the table.
std::vector<std::string> catalogue_beside(const std::filesystem::path& table) {
  for (const auto& path : {std::filesystem::path(table).replace_extension("sas7bcat"),
                           std::filesystem::path(table).replace_filename("formats.sas7bcat")}) {
    if (std::filesystem::is_regular_file(path)) return {path.string()};
  }
  return {};
}

void refuse_other_encodings(const LabelledFile& file) {
  for (const LabelledColumn& column : file.columns) {
    const auto check = [&](const std::string& text) {
      if (valid_utf8_length(text) == text.size()) return;
      throw InputError(fmt::format("{}, column {}: the text is not UTF-8. Give its encoding, such as {}", file.path,
                                   &column - file.columns.data() + 1, spelled("encoding", "windows-1252")));
    };
    check(column.name);
    std::for_each(column.texts.begin(), column.texts.end(), check);
    for (const auto& [cell, label] : column.labels) check(label);
  }
}

}  // namespace

std::optional<LabelledFile::Format> labelled_format_of(std::string_view head) {
  using enum LabelledFile::Format;
  using std::string_view_literals::operator""sv;
  if (head.starts_with("$FL2") || head.starts_with("$FL3")) return kSav;
  if (head.starts_with("<stata_dta>") || is_old_stata(head)) return kStata;
  if (head.starts_with("\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x60"sv)) return kSas;
  if (head.starts_with("\0\0\0\0\0\0\0\0\0\0\0\0\xC2\xEA\x81\x63"sv)) return kCatalogue;
  if (head.starts_with("HEADER RECORD*******LIB")) return kTransport;
  if (is_portable(head)) return kPortable;
  return {};
}

const char* name_of(LabelledFile::Format format) {
  constexpr const char* kNames[] = {"an SPSS file", "an SPSS portable file", "a Stata file",
                                    "a SAS file",   "a SAS transport file",  "a SAS catalogue"};
  return kNames[static_cast<size_t>(format)];
}

std::vector<LabelledFile> read_if_labelled(const std::vector<std::string>& paths, const TextFormat& format) {
  using enum LabelledFile::Format;
  std::vector<LabelledFile> files;
  std::vector<std::string> catalogues;
  std::string other;
  for (const std::string& path : paths) {
    const auto found = labelled_format_of(first_bytes(path, kLabelledHeadBytes));
    if (!found) {
      other = path;
    } else if (*found == kCatalogue) {
      catalogues.push_back(path);
    } else {
      files.push_back({path, *found});
    }
  }
  const auto is_sas = [](const LabelledFile& file) { return file.format == kSas || file.format == kTransport; };
  if (!catalogues.empty() && std::none_of(files.begin(), files.end(), is_sas)) {
    throw InputError(
        fmt::format("{} is a SAS catalogue, which holds only labels. Give the SAS table with it", catalogues[0]));
  }
  if (files.empty()) return files;
  const std::string what = fmt::format("{} is {}", files[0].path, name_of(files[0].format));
  if (!other.empty()) {
    throw InputError(fmt::format("{}, and {} is not. Files that make one table need one format", what, other));
  }
  const auto read = reinterpret_cast<ReadLabelled*>(module_entry("readstat"));
  if (read == nullptr) {
    throw InputError(what +
                     ", and this build has no ReadStat library to read it with. Install ReadStat and build "
                     "Sortal again, or save the table as CSV");
  }
  for (LabelledFile& file : files) {
    const auto own = catalogues.empty() && file.format == kSas ? catalogue_beside(file.path) : catalogues;
    read(file, is_sas(file) ? own : std::vector<std::string>(),
         format.encoding == TextFormat().encoding ? "" : format.encoding, spelled("encoding"));
    refuse_other_encodings(file);
  }
  return files;
}

}  // namespace sortal
