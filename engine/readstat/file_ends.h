// Checks that a file is whole, where ReadStat would take an early end for the true one.
#pragma once

#include <readstat.h>

#include <cstddef>
#include <fstream>
#include <string>

namespace sortal {

// Becomes a parser's input, and notices a read that the end of the file cuts in two.
class WatchedInput {
 public:
  explicit WatchedInput(readstat_parser_t* parser);
  WatchedInput(const WatchedInput&) = delete;

  bool ended_within_a_read() const { return ended_within_a_read_; }

 private:
  std::filebuf file_;
  bool ended_within_a_read_ = false;
};

// Its labels come after its rows. Before version 13 nothing marks their end, so only a WatchedInput can tell.
bool stata_file_is_whole(const std::string& path);
bool portable_file_is_whole(const std::string& path);
// A file that is cut just where both a row and a record of 80 bytes end cannot be told from a whole one.
bool transport_file_is_whole(const std::string& path, size_t row_bytes);
// ReadStat would read the header of a second table as rows of the first.
bool transport_file_has_one_table(const std::string& path);

}  // namespace sortal
