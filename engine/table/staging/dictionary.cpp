#include "engine/table/staging/dictionary.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace sortal {

FieldKey FieldKey::of(std::string_view field) {
  if (field.size() > kExactBytes) {
    return {load_word(field.data()), std::hash<std::string_view>()(field) | uint64_t{0xFF} << 56};
  }
  // Overlapping loads cover every length without reading past the end.
  const char* const bytes = field.data();
  const size_t length = field.size();
  if (length > 8) return {load_word(bytes), load_word(bytes + length - 8) >> (128 - 8 * length)};
  const auto bytes_at = [&]<class Word>(Word word, size_t at) {
    std::memcpy(&word, bytes + at, sizeof word);
    return uint64_t{word} << (8 * at);
  };
  if (length >= 4) return {bytes_at(uint32_t{}, 0) | bytes_at(uint32_t{}, length - 4), 0};
  if (length == 0) return {};
  return {bytes_at(uint8_t{}, 0) | bytes_at(uint8_t{}, length / 2) | bytes_at(uint8_t{}, length - 1), 0};
}

uint32_t Dictionary::find(std::string_view field) const {
  const FieldKey key = FieldKey::of(field);
  for (size_t at = index().home_of(key);; at = (at + 1) & (slots_.size() - 1)) {
    const Slot& slot = slots_[at];
    if (slot.entry == kNoEntry) return kNoEntry;
    if (slot.key == key && (field.size() <= FieldKey::kExactBytes || long_fields_[slot.entry] == field)) {
      return slot.entry;
    }
  }
}

uint32_t Dictionary::add(std::string_view field, std::string_view text, Cell cell) {
  const FieldKey key = FieldKey::of(field);
  const auto entry = static_cast<uint32_t>(size());
  long_fields_.push_back(field.size() > FieldKey::kExactBytes ? field : std::string_view());
  texts_.push_back(text);
  cells_.push_back(cell);
  tally(cell);
  longest_field_ = std::max(longest_field_, field.size());
  if (longest_field_ <= 1) {
    byte_entries_.resize(256, kNoByte);
    byte_entries_[key.low] = entry;
    if (const size_t place = key.low % 16; known_bytes_[place] % 16 != place) {
      known_bytes_[place] = key.low;
      known_byte_entries_[place] = entry;
    }
  }

  bool all_at_home = place({key, entry});
  const size_t slots_per_entry = size() <= 2 || size() > 2048 ? 2 : size() > 32 ? 4 : 8;
  if (size() * slots_per_entry > slots_.size()) all_at_home = rebuild(std::bit_ceil(size() * slots_per_entry));
  // Each entry away from home costs a mispredicted branch. With few entries, some multiplier has none.
  for (int attempt = 0; !all_at_home && size() <= 24 && attempt < 16; ++attempt) {
    multiplier_ = (multiplier_ * 0xD1342543DE82EF95 + 0x2545F4914F6CDD1D) | 1;
    all_at_home = rebuild(slots_.size());
  }
  return entry;
}

void Dictionary::tally(Cell cell) {
  ++kinds_[static_cast<size_t>(cell.kind)];
  all_whole_ = all_whole_ && (cell.kind != CellKind::kNumber || is_whole(cell.number));
}

void Dictionary::reread(const Lexicon& lexicon) {
  kinds_ = {};
  all_whole_ = true;
  for (size_t entry = 0; entry < size(); ++entry) {
    cells_[entry] = lexicon.read(texts_[entry], cells_[entry].quoted_na);
    tally(cells_[entry]);
  }
}

void Dictionary::close() {
  slots_ = std::vector<Slot>();
  byte_entries_ = std::vector<uint16_t>();
  long_fields_ = TextRun();
}

bool Dictionary::is_full() const { return size() > UINT16_MAX || texts_.bytes.size() > size_t{64} << 20; }

// Returns whether the slot went to its home.
bool Dictionary::place(const Slot& slot) {
  const size_t home = index().home_of(slot.key);
  size_t at = home;
  while (slots_[at].entry != kNoEntry) at = (at + 1) & (slots_.size() - 1);
  slots_[at] = slot;
  return at == home;
}

bool Dictionary::rebuild(size_t slots) {
  std::vector<Slot> by_entry(size());  // Early entries tend to be common, so they choose first.
  for (const Slot& slot : slots_) {
    if (slot.entry != kNoEntry) by_entry[slot.entry] = slot;
  }
  slots_.assign(slots, {});
  bool all_at_home = true;
  for (const Slot& slot : by_entry) all_at_home &= place(slot);
  return all_at_home;
}

}  // namespace sortal
