// Undoes compression with each format's own library. libarchive's filters pass over checksums and damaged members.
#pragma once

#include <memory>
#include <string>

#include "engine/table/text/byte_stream.h"

namespace sortal {

// If the stream is gzip, bzip2, xz, zstd or lz4, replaces it by its contents and returns true. Reading those throws
// InputError at a wrong checksum, at an early end, and at bytes that belong to no member.
bool decompress(std::unique_ptr<ByteStream>& stream, const std::string& name);

}  // namespace sortal
