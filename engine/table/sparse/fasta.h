// Aligned sequences of nucleotides or amino acids.
#pragma once

#include <array>

#include "engine/table/sparse/alignment.h"
#include "engine/table/sparse/line_reader.h"

namespace sortal {

class FastaReader {
 public:
  // Its sequences follow those of earlier files.
  void read(LineReader& lines);
  std::shared_ptr<Alignment> finish();

 private:
  void choose_alphabet();
  void end_sequence();

  std::shared_ptr<Alignment> alignment_ = std::make_shared<Alignment>();
  std::array<uint8_t, UINT8_MAX + 1> codes_{};
  bool nucleotides_ = true;
  std::vector<std::string> titles_;
  std::string place_;  // Of the last title.
  std::vector<uint8_t> sequence_;
};

}  // namespace sortal
