// Knows the files of SPSS, Stata and SAS by their first bytes, and has the module read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/labelled/labelled_file.h"
#include "engine/table/read_options.h"

namespace sortal {

std::optional<LabelledFile::Format> labelled_format_of(std::string_view head);
const char* name_of(LabelledFile::Format format);  // Such as "an SPSS file".

// Empty if the files are of other kinds. Throws InputError if only some are, or if this build cannot read them.
std::vector<LabelledFile> read_if_labelled(const std::vector<std::string>& paths, const TextFormat& format);

}  // namespace sortal
