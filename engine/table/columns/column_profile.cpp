#include "engine/table/columns/column_profile.h"

#include <algorithm>

#include "engine/table/columns/number_summary.h"
#include "kernels/base/parallel.h"
#include "kernels/rows/schema.h"

namespace sortal {
namespace {

class Profiler {
 public:
  Profiler(const Staging& staging, size_t column, ColumnProfile& profile)
      : staging_(staging), column_(column), profile_(profile) {}

  void add(const std::vector<Piece>& pieces) {
    profile_.least_grouped = staging_.least_grouped(column_);
    profile_.surely_many_words = texts_have_many_words(pieces);
    for (int worker = 0; worker < staging_.workers(); ++worker) add_coded(pieces, worker);
    for (const Piece& piece : pieces) {
      if (piece.form(column_) == Form::kNumbers) add_numbers(piece);
      if (piece.form(column_) == Form::kText) add_texts(piece);
    }
  }

 private:
  // Distinct hashes prove distinct words, at a small part of the cost of keeping them.
  bool texts_have_many_words(const std::vector<Piece>& pieces) const {
    constexpr size_t kBits = size_t{1} << 20;
    size_t cells = 0;
    for (const Piece& piece : pieces) cells += piece.form(column_) == Form::kText ? piece.rows : 0;
    if (cells <= kMaxValues) return false;
    std::vector<bool> met(kBits);
    size_t distinct = 0;
    for (const Piece& piece : pieces) {
      for (size_t row = 0; piece.form(column_) == Form::kText && row < piece.rows; ++row) {
        const std::string_view text = piece.text(column_)[row];
        const CellKind kind = staging_.lexicon(column_).read(text).kind;
        if (!piece.counts(row) || kind == CellKind::kMissing || kind == CellKind::kNumber) continue;
        auto bit = met[std::hash<std::string_view>()(text) % kBits];
        if (!bit && ++distinct > kMaxValues) return true;
        bit = true;
      }
      if (piece.form(column_) == Form::kText && distinct == 0) break;
    }
    return false;
  }

  void add_cells(std::string_view text, Cell cell, uint64_t count) {
    profile_.cells[static_cast<size_t>(cell.kind)] += count;
    if (cell.kind == CellKind::kMissing) {
      profile_.missing[tag_of(cell.number)] += count;
      profile_.has_quoted_na |= cell.quoted_na;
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

  // Without weights every entry occurs. If the filled ones are of one kind, and none has a case to choose, it is enough
  // to count the missing cells.
  static bool needs_counts(const Dictionary& dictionary) {
    const size_t missing = dictionary.entries_of(CellKind::kMissing);
    if (missing > 2) return true;
    if (dictionary.entries_of(CellKind::kNumber) + missing == dictionary.size()) return false;
    for (size_t entry = 0; entry < dictionary.size(); ++entry) {
      const CellKind kind = dictionary.cell(entry).kind;
      if (kind != CellKind::kMissing && (kind != CellKind::kWord || dictionary.text(entry).size() > 1)) return true;
    }
    return false;
  }

  template <class Entry>
  static uint32_t count_entry(std::span<const Entry> entries, size_t wanted) {
    if (wanted > std::numeric_limits<Entry>::max()) return 0;
    uint32_t count = 0;
    for (const Entry entry : entries) count += entry == static_cast<Entry>(wanted) ? 1 : 0;
    return count;
  }

  void add_coded(const std::vector<Piece>& pieces, int worker) {
    const Dictionary* dictionary = staging_.dictionary(worker, column_);
    if (dictionary == nullptr || dictionary->size() == 0) return;
    const bool counted = !pieces.front().weights.empty() || needs_counts(*dictionary);
    std::vector<std::array<uint64_t, 2>> counts(dictionary->size());
    std::vector<size_t> missing_entries;
    for (size_t entry = 0; entry < dictionary->size(); ++entry) {
      if (dictionary->cell(entry).kind == CellKind::kMissing) missing_entries.push_back(entry);
    }
    const CellKind kind = dictionary->entries_of(CellKind::kWord) > 0 ? CellKind::kWord : CellKind::kNumber;
    for (const Piece& piece : pieces) {
      if (piece.worker != worker || !piece.is_coded(column_)) continue;
      piece.with_entries(column_, [&](auto entries) {
        if (counted) return count_entries(piece, entries, counts.data());
        uint64_t filled = piece.rows;
        for (const size_t entry : missing_entries) {
          const uint32_t count = count_entry(entries, entry);
          counts[entry][0] += count;
          filled -= count;
        }
        profile_.cells[static_cast<size_t>(kind)] += filled;
      });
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
      if (piece.counts(row)) add_cells(texts[row], staging_.lexicon(column_).read(texts[row]), 1);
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
    const NumberSummary summary = summarise_numbers(numbers);
    profile_.low = std::min(profile_.low, summary.low);
    profile_.high = std::max(profile_.high, summary.high);
    profile_.whole = profile_.whole && summary.whole;
    profile_.cells[static_cast<size_t>(CellKind::kMissing)] += summary.nans;
    profile_.cells[static_cast<size_t>(CellKind::kNumber)] += numbers.size() - summary.nans;
    if (!summary.tagged) profile_.missing[0] += summary.nans;
    for (size_t row = 0; summary.tagged && row < numbers.size(); ++row) {
      if (std::isnan(numbers[row])) ++profile_.missing[tag_of(numbers[row])];
    }
    for (size_t row = 0; row < numbers.size() && !profile_.has_many_numbers(); ++row) {
      if (std::isnan(numbers[row]) || !profile_.numbers.insert(numbers[row]).second) continue;
      profile_.number_texts.try_emplace(staging_.lexicon(column_).text_of(numbers[row]));
    }
  }

  const Staging& staging_;
  size_t column_;
  ColumnProfile& profile_;
  std::vector<double> counting_;
};

}  // namespace

ColumnProfile::ColumnProfile(const Staging& staging, size_t column)
    : missing(staging.lexicon(column).missing_texts().size()),
      asked_as_names(staging.intake(column) == Intake::kNames) {}

bool ColumnProfile::has_many_numbers() const {
  return numbers.size() > (asked_as_names ? kMaxValues : most_numbers_as_names(whole));
}

bool ColumnProfile::has_many_words() const { return surely_many_words || words.size() > kMaxValues; }

void ColumnProfile::write(MessageWriter& writer) const {
  writer.put(cells);
  writer.put(missing);
  writer.put(low);
  writer.put(high);
  writer.put(whole);
  writer.put(surely_many_words);
  writer.put(has_quoted_na);
  writer.put(least_grouped);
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
  surely_many_words |= reader.get<bool>();
  has_quoted_na |= reader.get<bool>();
  least_grouped = std::min(least_grouped, reader.get<double>());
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
      if (rank == collective.rank()) profile.missing_before = profile.cells_of(CellKind::kMissing);
      profile.merge(reader);
    }
  }
  return profiles;
}

}  // namespace sortal
