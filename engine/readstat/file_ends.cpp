#include "engine/readstat/file_ends.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace sortal {
namespace {

constexpr size_t kRecordBytes = 80;

std::string last_bytes(const std::string& path, size_t bytes) {
  std::string tail(std::min<size_t>(bytes, std::filesystem::file_size(path)), '\0');
  std::ifstream(path, std::ios::binary).seekg(-std::ssize(tail), std::ios::end).read(tail.data(), std::ssize(tail));
  return tail;
}

// The offsets after the first few records that begin so.
std::vector<size_t> ends_of_records(const std::string& path, std::string_view start, size_t most) {
  std::ifstream file(path, std::ios::binary);
  std::vector<size_t> ends;
  std::string record(kRecordBytes, '\0');
  for (size_t end = kRecordBytes; ends.size() < most && file.read(record.data(), kRecordBytes); end += kRecordBytes) {
    if (record.starts_with(start)) ends.push_back(end);
  }
  return ends;
}

}  // namespace

WatchedInput::WatchedInput(readstat_parser_t* parser) {
  static constexpr auto kSelf = [](void* input) { return static_cast<WatchedInput*>(input); };
  readstat_set_io_ctx(parser, this);
  readstat_set_open_handler(parser, [](const char* path, void* input) {
    return kSelf(input)->file_.open(path, std::ios::in | std::ios::binary) == nullptr ? -1 : 0;
  });
  readstat_set_close_handler(parser, [](void* /*input*/) { return 0; });
  readstat_set_update_handler(parser, [](long, readstat_progress_handler, void*, void*) { return READSTAT_OK; });
  readstat_set_seek_handler(parser, [](readstat_off_t offset, readstat_io_flags_t from, void* input) -> readstat_off_t {
    const auto way = from == READSTAT_SEEK_SET   ? std::ios::beg
                     : from == READSTAT_SEEK_CUR ? std::ios::cur
                                                 : std::ios::end;
    return kSelf(input)->file_.pubseekoff(offset, way);
  });
  readstat_set_read_handler(parser, [](void* buffer, size_t wanted, void* input) -> ssize_t {
    try {
      const size_t bytes = kSelf(input)->file_.sgetn(static_cast<char*>(buffer), static_cast<std::streamsize>(wanted));
      kSelf(input)->ended_within_a_read_ |= bytes > 0 && bytes < wanted;
      return static_cast<ssize_t>(bytes);
    } catch (const std::ios::failure&) {
      return -1;
    }
  });
}

bool stata_file_is_whole(const std::string& path) {
  return std::ifstream(path).get() != '<' || last_bytes(path, kRecordBytes).find("</stata_dta>") != std::string::npos;
}

// The last line is filled with Z.
bool portable_file_is_whole(const std::string& path) {
  const std::string tail = last_bytes(path, kRecordBytes);
  const size_t last = tail.find_last_not_of(" \r\n\x1A");
  return last != std::string::npos && tail[last] == 'Z';
}

// The last record is filled with spaces.
bool transport_file_is_whole(const std::string& path, size_t row_bytes) {
  const size_t size = std::filesystem::file_size(path);
  const std::vector<size_t> starts = ends_of_records(path, "HEADER RECORD*******OBS", 1);
  if (size % kRecordBytes != 0 || starts.empty() || row_bytes == 0) return false;
  const std::string rest = last_bytes(path, (size - starts[0]) % row_bytes);
  return rest.size() < kRecordBytes && rest.find_first_not_of(' ') == std::string::npos;
}

bool transport_file_has_one_table(const std::string& path) {
  return ends_of_records(path, "HEADER RECORD*******MEMB", 2).size() < 2;
}

}  // namespace sortal
