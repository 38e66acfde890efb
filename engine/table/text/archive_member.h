// Takes the one table out of a zip or tar archive.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/table/text/byte_stream.h"

namespace sortal {

// If the stream is an archive, replaces it by the one file in it and returns true. `file` is the descriptor of a
// regular file that holds the same bytes, if there is one: a zip has its directory at the end.
bool unpack(std::unique_ptr<ByteStream>& stream, std::optional<int> file, const std::string& name);

}  // namespace sortal
