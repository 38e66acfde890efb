#include "engine/output/prediction_csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "engine/predict/surprises.h"

namespace sortal {
namespace {

constexpr size_t kMostCellsInShortLine = 64;
// Each piece of rows lays out the model's tables anew, so it is larger than those that write_lines() would choose.
constexpr size_t kPiecesInOne = 16;

Batch part_of(const Batch& batch, size_t begin, size_t end) {
  std::vector<uint32_t> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  Batch part{
      Table(batch.table.shared_schema()), Table(batch.described.shared_schema()), {}, {}, {}, batch.first_row + begin};
  part.table.append(batch.table.gather(rows));
  if (batch.described.rows() > 0) part.described.append(batch.described.gather(rows));
  for (size_t row = begin; row < std::min(end, batch.ids.size()); ++row) part.ids.push_back(batch.ids[row]);
  for (const auto& [column, row] : batch.unseen) {
    if (row >= begin && row < end) part.unseen.emplace_back(column, row - begin);
  }
  return part;
}

// A line for each row, with these cells after its number and its ID.
BatchSummary stream_rows(const Predictor& predictor, const InputFiles& source, const std::vector<std::string>& names,
                         const std::function<void(const Batch&, CsvLines&)>& format, OutputFile& file) {
  const auto header = [&](const InputHeader& input) { return row_header(input.id, names); };
  if (names.size() <= kMostCellsInShortLine) return stream_lines(predictor.reader(), source, {header, format}, file);
  // A batch of short rows would make gigabytes of long lines, so these are made and written a few at a time.
  BatchHandler handler;
  handler.header = [&](const InputHeader& input) { file.write(header(input)); };
  handler.finish = [&](Batch& batch, std::string& /*processed*/) {
    write_lines(
        batch.table.rows(), names.size() / kPiecesInOne, source.options.threads,
        [&](size_t begin, size_t end, CsvLines& lines) { format(part_of(batch, begin, end), lines); },
        [&](std::string_view lines) { file.write(lines); });
  };
  return predictor.reader().read(source.paths, source.options, handler);
}

void start_line(CsvLines& lines, const Batch& batch, size_t row) {
  lines.row_number(batch.first_row + row + 1);
  if (batch.ids.size() > 0) lines.text(batch.ids[row]);
}

void add_memberships(CsvLines& lines, const RowBelief& belief, size_t classes) {
  auto member = belief.classes.begin();
  for (size_t k = 0; k < classes; ++k) {
    lines.decimal(member != belief.classes.end() && member->label == k ? (member++)->share : 0);
  }
}

void add_surprises(CsvLines& lines, const std::vector<Surprise>& surprises, size_t places) {
  for (const Surprise& surprise : surprises) {
    lines.text(surprise.column->name);
    lines.value(*surprise.column, surprise.value);
    lines.decimal(surprise.nats);
  }
  for (size_t blank = 3 * surprises.size(); blank < 3 * places; ++blank) lines.raw("");
}

}  // namespace

BatchSummary write_predictions(const Predictor& predictor, const InputFiles& source, const PredictionColumns& extras,
                               OutputFile& file) {
  const Model& model = predictor.model();
  const size_t surprises = std::min(extras.surprises, model.shaping.structure.roles.size());
  std::vector<std::string> names = {"class", "probability", "log_likelihood", "new_class_probability"};
  for (size_t k = 0; extras.memberships && k < model.classes(); ++k) names.push_back("p_" + model.class_name(k));
  for (size_t place = 1; place <= surprises; ++place) {
    for (const char* part : {"column", "value", "nats"}) names.push_back(fmt::format("surprise_{}_{}", place, part));
  }
  for (size_t level = 1; level <= model.levels.size(); ++level) names.push_back(fmt::format("level_{}", level));
  names.emplace_back("anomaly");
  const std::vector<std::string> classes = class_cells(model);
  const auto format = [&](const Batch& batch, CsvLines& lines) {
    const Predictions found = predictor.scorer().predict(batch);
    const std::vector<double> anomalies = predictor.anomaly_scorer().score(batch);
    const auto add_prediction = [&](size_t row) {
      start_line(lines, batch, row);
      lines.raw(classes[found.labels[row]]);
      lines.decimal(found.probability[row]);
      lines.decimal(found.log_likelihood[row]);
      lines.small_probability(found.new_class_probability[row]);
    };
    const auto end_prediction = [&](size_t row) {
      for (const std::vector<Label>& level : model.levels) lines.raw(std::to_string(level[found.labels[row]] + 1));
      lines.decimal(anomalies[row]);
      lines.end_line();
    };
    if (!extras.memberships && surprises == 0) {
      for (size_t row = 0; row < batch.table.rows(); ++row) {
        add_prediction(row);
        end_prediction(row);
      }
      return;
    }
    predictor.scorer().visit_beliefs(batch, [&](const RowBelief& belief) {
      add_prediction(belief.row);
      if (extras.memberships) add_memberships(lines, belief, model.classes());
      if (surprises > 0)
        add_surprises(lines, find_surprises(predictor, batch.table.blocks()[0], belief, surprises), surprises);
      end_prediction(belief.row);
    });
  };
  return stream_rows(predictor, source, names, format, file);
}

BatchSummary write_answers(const Predictor& predictor, const Question& question, const InputFiles& source,
                           OutputFile& file) {
  const ColumnInfo& column = question.column();
  std::vector<std::string> names;
  if (column.type == ColumnType::kCategorical) {
    names.emplace_back("answer");
    for (const std::string& value : column.values) names.push_back("p_" + value);
  } else {
    names.emplace_back("mean");
    for (const double share : kAnswerQuantiles) names.push_back(quantile_name(share));
  }
  const auto format = [&](const Batch& batch, CsvLines& lines) {
    question.ask(batch, [&](const RowBelief& belief, const Answer& answer) {
      start_line(lines, batch, belief.row);
      if (answer.probabilities.empty()) {
        lines.exact(answer.mean);
      } else {
        lines.text(column.values[answer.most_probable()]);
      }
      for (const double probability : answer.probabilities) lines.small_probability(probability);
      for (const double quantile : answer.quantiles) lines.exact(quantile);
      lines.end_line();
    });
  };
  return stream_rows(predictor, source, names, format, file);
}

}  // namespace sortal
