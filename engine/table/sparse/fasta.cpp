#include "engine/table/sparse/fasta.h"

#include <fmt/core.h>

#include <unordered_set>

#include "engine/table/limits.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

constexpr uint8_t kNoResidue = UINT8_MAX;
constexpr uint8_t kSmallLetter = 0x20;

}  // namespace

// By the first sequence. Digits serve for characters that are neither, such as whether a gene is present.
void FastaReader::choose_alphabet() {
  const auto count = [&](std::string_view letters) {
    return std::ranges::count_if(sequence_, [&](uint8_t c) {
      return letters.find(static_cast<char>(c | kSmallLetter)) != std::string_view::npos;
    });
  };
  nucleotides_ = 10 * count("efilpq0123456789") <= count("acgtu");
  const std::string_view values = nucleotides_ ? "ACGT" : "ACDEFGHIKLMNOPQRSTUVWY0123456789";
  codes_.fill(kNoResidue);
  const auto set = [&](char c, size_t code) {
    codes_[c] = static_cast<uint8_t>(code);
    if (is_ascii_letter(c)) codes_[c | kSmallLetter] = static_cast<uint8_t>(code);
  };
  for (const char c : std::string_view(nucleotides_ ? "-.?*~XNRYSWKMBDHV" : "-.?*~XBZJ")) set(c, 0);
  std::vector<std::string> alphabet;
  for (const char c : values) {
    alphabet.emplace_back(1, c);
    set(c, alphabet.size());
  }
  if (nucleotides_) set('U', codes_['T']);
  alignment_->set_alphabet(std::move(alphabet));
}

void FastaReader::end_sequence() {
  const auto fail = [&](const std::string& problem) {
    throw InputError(fmt::format("{}: the sequence {} {}", place_, shown(titles_.back()), problem));
  };
  if (sequence_.empty()) fail("is empty. The file may be cut short");
  if (titles_.size() == 1) choose_alphabet();
  if (titles_.size() > 1 && sequence_.size() != alignment_->sites()) {
    fail(
        fmt::format("has {} sites, and the first has {}. All need the same length: align them, or see whether the "
                    "file is cut short",
                    sequence_.size(), alignment_->sites()));
  }
  for (uint8_t& cell : sequence_) {
    const uint8_t code = codes_[cell];
    if (code == kNoResidue) {
      fail(fmt::format("has {} at site {}, which is not {}. Correct it, or write {} there",
                       shown(std::string(1, static_cast<char>(cell))), &cell - sequence_.data() + 1,
                       nucleotides_ ? "a nucleotide" : "an amino acid", nucleotides_ ? 'N' : 'X'));
    }
    cell = code;
  }
  alignment_->add_row(sequence_);
  sequence_.clear();
}

void FastaReader::read(LineReader& lines) {
  const size_t earlier = titles_.size();
  while (std::optional<std::string_view> line = lines.next()) {
    if (line->empty() || line->front() == ';') continue;
    if (line->front() == '>') {
      if (titles_.size() > earlier) end_sequence();
      line->remove_prefix(std::min(line->find_first_not_of(" \t", 1), line->size()));
      titles_.push_back(lines.as_name(*line));
      place_ = lines.place();
      continue;
    }
    if (titles_.size() == earlier) lines.fail("a sequence needs a line before it that starts with > and has its name");
    const auto start = std::ssize(sequence_);
    sequence_.insert(sequence_.end(), line->begin(), line->end());
    if (line->find(' ') != std::string_view::npos || line->find('\t') != std::string_view::npos)
      sequence_.erase(std::remove_if(sequence_.begin() + start, sequence_.end(), is_blank_byte), sequence_.end());
    if (sequence_.size() > kMaxSites)
      lines.fail(fmt::format("the sequence has more than the limit of {} sites", kMaxSites));
  }
  if (titles_.size() == earlier) lines.fail("the file has no sequence");
  end_sequence();
}

// A name is the first word of its line, unless those do not tell the sequences apart.
std::shared_ptr<Alignment> FastaReader::finish() {
  std::vector<std::string>& names = alignment_->row_names;
  for (std::string_view title : titles_) names.emplace_back(take_word(title));
  if (std::unordered_set<std::string_view>(names.begin(), names.end()).size() < names.size())
    names = std::move(titles_);
  if (!nucleotides_)
    alignment_->notes.emplace_back("The sequences are not nucleotides, so every letter but B, J, X and Z is a value.");
  return alignment_;
}

}  // namespace sortal
