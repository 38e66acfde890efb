#include <fmt/core.h>

#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/table_options.h"
#include "engine/output/answer_text.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

void add_ask_options(po::options_description& options) {
  add_weighing_option(options);
  auto add = options.add_options();
  add("json", po::bool_switch(), "give the answer as JSON");
  add("data", po::value<std::vector<std::string>>()->value_name("FILE"), "answer for each row of this table, as CSV");
  add("output,o", po::value<std::string>()->value_name("FILE"), "the file for the answer (default: standard output)");
  add_format_options(options);
}

// A name may hold an equals sign, as may a value, so each one is tried.
std::pair<std::string, std::string> split_fact(const Model& model, const std::string& fact) {
  size_t equals = fact.find('=');
  if (equals == std::string::npos) {
    throw UsageError(
        fmt::format("what is known is written COLUMN=VALUE, not '{}'; for a table, use --data FILE", fact));
  }
  for (const ColumnInfo& column : model.columns) {
    if (fact.starts_with(column.name + "=")) equals = std::max(equals, column.name.size());
  }
  return {fact.substr(0, equals), fact.substr(equals + 1)};
}

void answer_one(const Invocation& invocation, const Model& model, const Question& question, OutputFile& file) {
  std::vector<std::pair<std::string, std::string>> facts;
  for (auto fact = invocation.operands.begin() + 2; fact != invocation.operands.end(); ++fact) {
    facts.push_back(split_fact(model, *fact));
    if (facts.back().first == question.column().name) {
      throw UsageError(fmt::format("column '{}' is both asked and given; leave out '{}'", facts.back().first, *fact));
    }
  }
  question.ask(row_from_facts(model, facts), [&](const RowBelief& belief, const Answer& answer) {
    file.write((invocation.flag("json") ? answer_json : answer_text)(model, question.column(), belief, answer));
  });
}

ExitStatus run_ask(const Invocation& invocation) {
  const auto tables = invocation.value<std::vector<std::string>>("data").value_or(std::vector<std::string>());
  if (!tables.empty() && (invocation.operands.size() > 2 || invocation.flag("json"))) {
    throw UsageError(
        "--data answers in CSV from the table's own cells, so it goes with neither COLUMN=VALUE nor --json");
  }
  const ClassModel saved = open_model_by_cell(invocation);
  const Predictor& predictor = saved.predictor();
  const Question question(predictor, invocation.operands[1], weighing_option(invocation));
  OutputFile file(output_path(invocation, tables));
  if (tables.empty()) {
    answer_one(invocation, predictor.model(), question, file);
  } else {
    print_notes(write_answers(predictor, question, input_files(invocation, predictor.model(), tables), file));
  }
  file.commit();
  return ExitStatus::kDone;
}

}  // namespace

Command ask_command() {
  return {"ask", "MODEL COLUMN [COLUMN=VALUE...]", "give the distribution of a column, from what is known of a row",
          add_ask_options, run_ask};
}

}  // namespace sortal
