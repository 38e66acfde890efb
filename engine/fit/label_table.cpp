#include "engine/fit/label_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>

#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/packing/packer.h"
#include "engine/table/unicode.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

bool is_name_for_labels(const std::string& name) {
  const std::string small = folded(name);
  for (const std::string_view word : {"class", "cluster", "label", "group", "segment", "membership", "partition"}) {
    if (small.find(word) != std::string::npos) return true;
  }
  return false;
}

// None unless the cells are numbers from 1, each of which lies in one class.
std::vector<uint16_t> nested_parts(const TextColumn& cells, const std::vector<uint16_t>& classes) {
  std::vector<uint16_t> parts(classes.size());
  std::vector<std::optional<uint16_t>> class_of(kMaxClasses);
  for (size_t line = 0; line < parts.size(); ++line) {
    const std::string_view text = cells[line];
    uint16_t& part = parts[line];
    if (std::from_chars(text.begin(), text.end(), part).ptr != text.end() || --part >= kMaxClasses) return {};
    if (class_of[part].value_or(classes[line]) != classes[line]) return {};
    class_of[part] = classes[line];
  }
  return parts;
}

class LabelReader {
 public:
  LabelReader(const std::string& path, bool has_header, std::string id, int threads)
      : path_(path), id_(std::move(id)), has_header_(has_header) {
    options_.threads = threads;
    options_.missing = {};
    options_.format.header = has_header;
    options_.format.header_rows = 1;
    source_ = open_files({path}, options_.format, alone_);
    named_class_ = ColumnFinder(source_->names()).find_name("class");
  }

  size_t width() const { return source_->names().size(); }
  // Only a line of a delimited file may be labels and not names.
  bool header_may_be_labels() const { return !named_class_ && source_->has_header_line(); }

  LabelTable read() {
    std::vector<Intake> intakes(width());
    std::vector<bool> candidates(width());
    for (size_t column = 0; column < width(); ++column) {
      candidates[column] = named_class_ ? column == named_class_ : width() == 1 || !is_named_as_key(column);
      intakes[column] = candidates[column] ? Intake::kNames : may_be_key(column) ? Intake::kText : Intake::kSkip;
    }
    const size_t part = named_class_ ? ColumnFinder(source_->names()).find_name("part").value_or(width()) : width();
    if (part < width()) intakes[part] = Intake::kText;
    Staging staging(*source_, intakes, options_);
    const std::vector<Piece> pieces = staging.read(SIZE_MAX, alone_);
    const std::vector<ColumnProfile> profiles = profile_columns(staging, pieces, candidates, options_.threads, alone_);
    const size_t chosen = choose_labels(candidates, profiles);
    if (distinct_in(profiles[chosen]) > kMaxValues) {
      throw InputError(fmt::format("{} names more classes than the limit of {}", path_, kMaxClasses));
    }

    ColumnInfo info;
    info.use = ColumnUse::kLabel;
    info.values = name_values(profiles[chosen], false).values;
    const ValueIndex values(info);
    Packer packer(staging, {{&info, &values, chosen}});
    packer.learn_entries(1);
    LabelTable table{info.values, {}, {}};
    Packer::Workspace workspace;
    for (const Piece& piece : pieces) {
      const std::vector<uint16_t> codes = packer.labels(piece, workspace)[0];
      table.codes.insert(table.codes.end(), codes.begin(), codes.end());
    }
    if (part < width()) {
      TextColumn cells;
      for (const Piece& piece : pieces) cells.append(staging.texts(piece, part));
      table.parts = nested_parts(cells, table.codes);
    }
    for (size_t column = 0; column < width(); ++column) {
      if (column == chosen || !may_be_key(column)) continue;
      LabelTable::Key& key = table.keys.emplace_back();
      key.name = has_header_ ? source_->written_names()[column] : source_->names()[column];
      for (const Piece& piece : pieces) key.cells.append(staging.texts(piece, column));
    }
    return table;
  }

 private:
  static size_t distinct_in(const ColumnProfile& profile) {
    return profile.has_many_words() ? SIZE_MAX : profile.number_texts.size() + profile.words.size();
  }

  bool is_named_as_key(size_t column) const {
    const std::string& name = source_->written_names()[column];
    return has_header_ && (name.empty() || folded(name) == "row" || folded(name) == folded(id_) ||
                           (is_id_name(name) && !is_name_for_labels(name)));
  }
  bool may_be_key(size_t column) const {
    const std::string small = folded(source_->written_names()[column]);
    if (id_.empty()) return has_header_ && (small == "row" || (column == 0 && small.empty()));
    return column == 0 || is_named_as_key(column);
  }

  // Each test is heeded if some column passes it, until one column is left.
  size_t choose_labels(const std::vector<bool>& candidates, const std::vector<ColumnProfile>& profiles) const {
    std::vector<size_t> left;
    for (size_t column = 0; column < width(); ++column) {
      if (candidates[column]) left.push_back(column);
    }
    const auto prefer = [&](const auto& test) {
      if (std::any_of(left.begin(), left.end(), test)) std::erase_if(left, std::not_fn(test));
    };
    prefer([&](size_t column) { return profiles[column].whole; });
    prefer([&](size_t column) { return distinct_in(profiles[column]) < profiles[column].filled(); });
    prefer([&](size_t column) { return is_name_for_labels(source_->names()[column]); });
    if (left.size() == 1) return left.front();
    std::vector<std::string> names;
    names.reserve(left.size());
    for (const size_t column : left) names.push_back(source_->names()[column]);
    throw InputError(
        fmt::format("{}: the labels could be in any of {}, and none is named 'class'; give the column of "
                    "labels that name",
                    path_, shown_list(left.empty() ? source_->names() : names)));
  }

  std::string path_;
  std::string id_;
  bool has_header_;
  Collective alone_;
  ReadOptions options_;
  std::unique_ptr<RowSource> source_;
  std::optional<size_t> named_class_;
};

void drop_blank_lines(LabelTable& table, uint64_t rows) {
  const auto blanks = static_cast<size_t>(std::count(table.codes.begin(), table.codes.end(), table.names.size()));
  if (table.codes.size() > rows && table.codes.size() - blanks == rows) std::erase(table.codes, table.names.size());
}

// The first line is a header if no other is like it, and it is one too many, the only word, or the only one like
// "cluster". pandas calls a
// column without a name 0.
void drop_lone_header(LabelTable& table, uint64_t rows) {
  std::vector<uint16_t>& codes = table.codes;
  std::vector<std::string>& names = table.names;
  if (codes.empty() || codes[0] == names.size()) return;
  const uint16_t first = codes[0];
  const bool alone = std::count(codes.begin(), codes.end(), first) == 1;
  const bool spare = codes.size() - std::count(codes.begin(), codes.end(), names.size()) == rows + 1;
  const auto is_word = [](const std::string& name) { return !parse_number(name, {}); };
  const bool only_word =
      names.size() > 2 && is_word(names[first]) && std::count_if(names.begin(), names.end(), is_word) == 1;
  const bool named_so =
      is_name_for_labels(names[first]) && std::count_if(names.begin(), names.end(), is_name_for_labels) == 1;
  if (!(alone ? spare || only_word || named_so : spare && names[first] == "0")) return;
  codes.erase(codes.begin());
  if (!alone) return;
  names.erase(names.begin() + first);
  for (uint16_t& code : codes) code -= code > first ? 1 : 0;
}

}  // namespace

LabelTable read_label_table(const std::string& path, uint64_t rows, const std::string& id, int threads) {
  LabelReader headed(path, true, id, threads);
  // Where the first line may hold a label, the file is read again from its start.
  const bool can_reread = headed.header_may_be_labels() && path != "-" && std::filesystem::is_regular_file(path);
  const bool lone = headed.width() == 1;
  LabelTable table = lone && can_reread ? LabelReader(path, false, id, threads).read() : headed.read();
  if (lone && can_reread) {
    drop_lone_header(table, rows);
  } else if (table.codes.size() + 1 == rows && headed.header_may_be_labels()) {
    if (!can_reread) throw InputError("labels that come through a pipe need the header 'class' on their first line");
    LabelTable bare = LabelReader(path, false, id, threads).read();
    if (bare.names.size() == table.names.size()) table = std::move(bare);
  }
  if (lone) drop_blank_lines(table, rows);
  return table;
}

}  // namespace sortal
