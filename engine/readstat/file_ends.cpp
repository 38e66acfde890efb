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
