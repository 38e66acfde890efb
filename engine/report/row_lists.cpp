// The least certain rows, and the most surprising.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/html/page.h"
#include "engine/output/wording.h"
#include "engine/predict/surprises.h"
#include "engine/report/sections.h"

namespace sortal {
namespace {

class RowLists {
 public:
  RowLists(const ReportSubject& subject, bool quote_rows)
      : subject_(subject),
        notable_(subject.result.notable),
        quotes_cells_(quote_rows),
        quotes_ids_(quote_rows && !notable_.ids.empty()),
        predictor_(subject.model),
        log_likelihoods_(predictor_.scorer().predict({*notable_.cells, notable_.described.get()}).log_likelihood) {}

  std::string least_certain() const {
    constexpr float kCertain = 0.9995F;
    std::vector<uint32_t> rows = lowest([&](uint32_t row) { return notable_.rows[row].probability; });
    std::erase_if(rows, [&](uint32_t row) { return notable_.rows[row].probability > kCertain; });
    const std::string heading = html_element("h3", "The least certain");
    if (rows.empty()) return heading + html_note("Every row's class has a probability above 99.9%.");
    return heading + table(rows, {"Probability", "Rival class", "Its probability"}, 0, [&](const RowBelief& belief) {
             const NotableRows::Row& row = notable_.rows[belief.row];
             Membership rival{row.label, 0};
             for (const Membership& member : belief.classes) {
               if (member.label != row.label && member.share > rival.share) rival = member;
             }
             if (rival.share == 0) return TextRow{percent(row.probability, 1), "", ""};
             return TextRow{percent(row.probability, 1), printable(subject_.model.class_name(rival.label)),
                            percent(rival.share, 1)};
           });
  }

  std::string most_surprising() const {
    const double usual = to_bits(subject_.result.search.length.total()) / subject_.model.mass();
    return html_element("h3", "The most surprising") +
           html_note(
               fmt::format("These rows fit the classes worst: they take the most bits to describe. The mean is {}.",
                           rounded_number(usual))) +
           table(lowest([&](uint32_t row) { return log_likelihoods_[row]; }), {"Cells that surprise most", "Bits"}, 1,
                 [&](const RowBelief& belief) {
                   return TextRow{surprising_cells(belief), grouped(-to_bits(log_likelihoods_[belief.row]), 1)};
                 });
  }

 private:
  // A row that repeats an earlier one would tell nothing new, and is passed over.
  std::vector<uint32_t> lowest(const std::function<double(uint32_t)>& measure) const {
    constexpr size_t kRowsListed = 10;
    std::vector<uint32_t> rows(notable_.rows.size());
    std::iota(rows.begin(), rows.end(), 0);
    std::stable_sort(rows.begin(), rows.end(), [&](uint32_t a, uint32_t b) { return measure(a) < measure(b); });
    const auto repeats = [&](uint32_t a, uint32_t b) {
      return log_likelihoods_[a] == log_likelihoods_[b] && notable_.rows[a].label == notable_.rows[b].label;
    };
    rows.erase(std::unique(rows.begin(), rows.end(), repeats), rows.end());
    rows.resize(std::min(rows.size(), kRowsListed));
    return rows;
  }

  std::string surprising_cells(const RowBelief& belief) const {
    std::string text;
    for (const Surprise& cell : find_surprises(predictor_, notable_.cells->blocks()[0], belief, 3)) {
      if (cell.nats <= 0) break;
      text += (text.empty() ? "" : ", ") + printable(cell.column->name);
      if (!quotes_cells_) continue;
      const bool named = cell.column->type == ColumnType::kCategorical;
      text += "=" + (named ? printable(cell.column->values[static_cast<size_t>(cell.value)])
                           : fmt::format("{:.7g}", cell.value));
    }
    return text;
  }

  // Each line starts with the row, its ID and its class. `describe` gives the rest, of which `names` are not numbers.
  std::string table(const std::vector<uint32_t>& rows, const TextRow& headings, size_t names,
                    const std::function<TextRow(const RowBelief&)>& describe) const {
    TextRow header = {"Row", "Class"};
    if (quotes_ids_) header.insert(header.begin() + 1, printable(subject_.data.id_column()->name));
    names += header.size();
    header.insert(header.end(), headings.begin(), headings.end());
    std::vector<uint32_t> rising = rows;
    std::sort(rising.begin(), rising.end());
    std::vector<TextRow> lines(rows.size());
    predictor_.scorer().visit_beliefs(
        {*notable_.cells, notable_.described.get()}, rising, [&](const RowBelief& belief) {
          TextRow& line = lines[std::find(rows.begin(), rows.end(), belief.row) - rows.begin()];
          line.push_back(std::to_string(notable_.rows[belief.row].number + 1));
          if (quotes_ids_) line.push_back(printable(notable_.ids[belief.row], 60));
          line.push_back(printable(subject_.model.class_name(notable_.rows[belief.row].label)));
          for (std::string& cell : describe(belief)) line.push_back(std::move(cell));
        });
    return html_table(header, lines, names);
  }

  const ReportSubject& subject_;
  const NotableRows& notable_;
  bool quotes_cells_;
  bool quotes_ids_;
  Predictor predictor_;
  std::vector<double> log_likelihoods_;
};

}  // namespace

std::string notable_rows_html(const ReportSubject& subject, bool quote_rows) {
  if (subject.result.notable.rows.empty() || subject.ranking.empty()) return "";
  const RowLists lists(subject, quote_rows);
  return (subject.model.classes() > 1 ? lists.least_certain() : "") + lists.most_surprising();
}

}  // namespace sortal
