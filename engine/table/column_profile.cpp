#include "engine/table/column_profile.h"

#include <algorithm>

#include "kernels/parallel.h"
#include "kernels/schema.h"

namespace sortal {
namespace {

// A column with more distinct numbers than this is never taken for categories unasked.
constexpr size_t kMostNumbersAsNames = 255;

class Profiler {
 public:
  Profiler(const Staging& staging, size_t column, ColumnProfile& profile)
      : staging_(staging), column_(column), profile_(profile) {}

  void add(const std::vector<Piece>& pieces) {
    for (int worker = 0; worker < staging_.workers(); ++worker) add_coded(pieces, worker);
    for (const Piece& piece : pieces) {
      if (piece.form(column_) == Form::kNumbers) add_numbers(piece);
      if (piece.form(column_) == Form::kText) add_texts(piece);
    }
  }

 private:
  void add_cells(std::string_view text, Cell cell, uint64_t count) {
    profile_.cells[static_cast<size_t>(cell.kind)] += count;
    if (cell.kind == CellKind::kMissing) {
      profile_.missing[tag_of(cell.number)] += count;
      return;
    }
    if (cell.kind != CellKind::kWord) {
      profile_.low = std::min(profile_.low, cell.number);
      profile_.high = std::max(profile_.high, cell.number);
      profile_.whole = profile_.whole && is_whole(cell.number);
      if (!profile_.has_many_numbers()) profile_.numbers.insert(cell.number);
    }
    if (cell.kind == CellKind::kNumber) {
      if (!profile_.has_many_numbers()) profile_.number_texts[std::string(text)] += count;
    } else if (!profile_.has_many_words()) {
      profile_.words[std::string(text)] += count;
    }
  }

  // Without weights every entry occurs. If all are of one kind, and none has a case to choose, no more need be known.
  static bool needs_counts(const Dictionary& dictionary) {
    const size_t alike = dictionary.entries_of(dictionary.cell(0).kind);
    if (alike < dictionary.size() || dictionary.cell(0).kind == CellKind::kMissing) return true;
    for (size_t entry = 0; entry < dictionary.size(); ++entry) {
      if (dictionary.cell(entry).kind == CellKind::kWord && dictionary.text(entry).size() > 1) return true;
    }
    return false;
  }

  void add_coded(const std::vector<Piece>& pieces, int worker) {
    const Dictionary* dictionary = staging_.dictionary(worker, column_);
    if (dictionary == nullptr || dictionary->size() == 0) return;
    const bool counted = !pieces.front().weights.empty() || needs_counts(*dictionary);
    std::vector<std::array<uint64_t, 2>> counts(dictionary->size());
    for (const Piece& piece : pieces) {
      if (piece.worker != worker || !piece.is_coded(column_)) continue;
      if (counted) {
        piece.with_entries(column_, [&](auto entries) { count_entries(piece, entries, counts.data()); });
      } else {
        profile_.cells[static_cast<size_t>(dictionary->cell(0).kind)] += piece.rows;
      }
    }
    for (size_t entry = 0; entry < counts.size(); ++entry) {
      const uint64_t count = counts[entry][0] + counts[entry][1];
      if (count > 0 || !counted) add_cells(dictionary->text(entry), dictionary->cell(entry), count);
    }
  }

  // Two counts for each entry, so that equal neighbours do not wait for each other.
  template <class Entry>
  static void count_entries(const Piece& piece, std::span<const Entry> entries, std::array<uint64_t, 2>* counts) {
    size_t row = 0;
    for (; piece.weights.empty() && row + 2 <= entries.size(); row += 2) {
      ++counts[entries[row]][0];
      ++counts[entries[row + 1]][1];
    }
    for (; row < entries.size(); ++row) counts[entries[row]][0] += piece.counts(row) ? 1 : 0;
  }

  void add_texts(const Piece& piece) {
    const TextRun& texts = piece.text(column_);
    for (size_t row = 0; row < piece.rows; ++row) {
      if (piece.counts(row)) add_cells(texts[row], staging_.lexicon().read(texts[row]), 1);
    }
  }

  void add_numbers(const Piece& piece) {
    std::span<const double> numbers = piece.cells<double>(column_);
    if (!piece.weights.empty()) {
      counting_.clear();
      for (size_t row = 0; row < piece.rows; ++row) {
        if (piece.counts(row)) counting_.push_back(numbers[row]);
      }
      numbers = counting_;
    }
    double low = profile_.low;
    double high = profile_.high;
    uint64_t missing = 0;
    for (const double number : numbers) {
      if (number >= low && number <= high) [[likely]] {
        continue;
      }
      low = std::min(low, number);
      high = std::max(high, number);
      if (!std::isnan(number)) continue;
      ++missing;
      ++profile_.missing[tag_of(number)];
    }
    profile_.low = low;
    profile_.high = high;
    profile_.cells[static_cast<size_t>(CellKind::kMissing)] += missing;
    profile_.cells[static_cast<size_t>(CellKind::kNumber)] += numbers.size() - missing;
    profile_.whole = profile_.whole &&
                     std::all_of(numbers.begin(), numbers.end(), [](double x) { return std::isnan(x) || is_whole(x); });
    for (size_t row = 0; row < numbers.size() && !profile_.has_many_numbers(); ++row) {
      if (std::isnan(numbers[row]) || !profile_.numbers.insert(numbers[row]).second) continue;
      profile_.number_texts.try_emplace(staging_.lexicon().text_of(numbers[row]));
    }
  }

  const Staging& staging_;
  size_t column_;
  ColumnProfile& profile_;
  std::vector<double> counting_;
};

}  // namespace

ColumnProfile::ColumnProfile(const Staging& staging, size_t column)
    : missing(staging.lexicon().missing_texts().size()),
      most_numbers(staging.intake(column) == Intake::kNames ? kMaxValues : kMostNumbersAsNames) {}

bool ColumnProfile::has_many_words() const { return words.size() > kMaxValues; }

void ColumnProfile::write(MessageWriter& writer) const {
  writer.put(cells);
  writer.put(missing);
  writer.put(low);
  writer.put(high);
  writer.put(whole);
  writer.put(numbers);
  writer.put(number_texts);
  writer.put(words);
}

void ColumnProfile::merge(MessageReader& reader) {
  for (const std::span<uint64_t> counts : {std::span<uint64_t>(cells), std::span<uint64_t>(missing)}) {
    const auto more = reader.get<std::vector<uint64_t>>();
    std::transform(counts.begin(), counts.end(), more.begin(), counts.begin(), std::plus());
  }
  low = std::min(low, reader.get<double>());
  high = std::max(high, reader.get<double>());
  whole &= reader.get<bool>();
  for (const double number : reader.get<std::vector<double>>()) numbers.insert(number);
  for (TextCounts* counts : {&number_texts, &words}) {
    for (const auto& [text, count] : reader.get<std::vector<std::pair<std::string, uint64_t>>>()) {
      (*counts)[text] += count;
    }
  }
}

std::vector<ColumnProfile> profile_columns(const Staging& staging, const std::vector<Piece>& pieces,
                                           const std::vector<bool>& wanted, int threads, Collective& collective) {
  std::vector<ColumnProfile> profiles;
  profiles.reserve(wanted.size());
  for (size_t column = 0; column < wanted.size(); ++column) profiles.emplace_back(staging, column);
  together(collective, [&] {
    parallel_for(pieces.empty() ? 0 : wanted.size(), threads, [&](size_t column, int /*worker*/) {
      if (wanted[column]) Profiler(staging, column, profiles[column]).add(pieces);
    });
  });
  if (collective.size() == 1) return profiles;

  MessageWriter writer;
  for (size_t column = 0; column < wanted.size(); ++column) {
    profiles[column].write(writer);
    profiles[column] = ColumnProfile(staging, column);
  }
  const std::vector<std::string> messages = collective.all_gather(writer.take());
  for (int rank = 0; rank < collective.size(); ++rank) {
    MessageReader reader(messages[rank]);
    for (ColumnProfile& profile : profiles) {
      if (rank == collective.rank()) profile.filled_before = profile.filled();
      profile.merge(reader);
    }
  }
  return profiles;
}

}  // namespace sortal
