#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <iostream>

#include "engine/cli/command.h"
#include "engine/cli/console.h"
#include "engine/cli/model_options.h"
#include "engine/cli/search_options.h"
#include "engine/cli/table_options.h"
#include "engine/decide/classes/class_problem.h"
#include "engine/decide/classes/row_plans.h"
#include "engine/decide/language/parser.h"
#include "engine/decide/session/session.h"
#include "engine/system/files.h"

namespace sortal {
namespace {

using Texts = std::vector<std::string>;
constexpr unsigned kDecideHelpWidth = 120;
constexpr int64_t kLargestCount = 1'000'000'000'000;

po::options_description diagram_options() {
  po::options_description options("With a theory or a diagram", kDecideHelpWidth);
  const decide::Limits limits;
  const auto texts = [](const char* name) { return po::value<Texts>()->value_name(name); };
  const auto file = [] { return po::value<std::string>()->value_name("FILE"); };
  const auto count = [] { return po::value<int64_t>()->value_name("N"); };
  const auto limit = [&](size_t usual) { return count()->default_value(static_cast<int64_t>(usual)); };
  auto add = options.add_options();
  add("example", texts("FILE"), "a solved case, which selects part of a theory; may be repeated (default: all of it)");
  add("reports", file(), "later stages to learn from; with -, reply to each line of standard input");
  add("look-ahead", po::bool_switch(), "plan over all the remaining stages, so that learning has a value");
  add("stages", count(), "the horizon, in place of the theory's");
  add("json", po::bool_switch(), "answer in JSON");
  add("tree", po::bool_switch(), "show the decision tree");
  add("information", po::bool_switch(), "find the values of information even if that is slow");
  add("sensitivity", po::bool_switch(), "list the range of every number, and the utility's distribution, even if slow");
  add("thresholds", po::bool_switch(), "find the beliefs at which the policy changes even if that is slow");
  add("why", texts("NODE[=VALUE]"), "explain a decision, an event, a belief, or a node's absence");
  add("given", texts("NODE=VALUE"), "what --why takes as known");
  add("simulate", count(), "play all the stages N times");
  add("truth", texts("NODE=VALUE"), "a hypothesis's value in the simulation (default: drawn from the belief)");
  add("seed", po::value<uint64_t>()->value_name("N")->default_value(1), "of the simulation");
  add("belief", texts("NODE=VALUE[:P]"), "start with this belief in a hypothesis");
  add("without", texts("NODE"), "solve as if this node could not be seen");
  add("hypothesis", texts("NODE"), "let this node keep one unknown value through all stages");
  add("seen-at-end", texts("NODE"), "let this node be seen after the last decision");
  add("html", file(), "write a page with the diagram, the policy and the sensitivities");
  add("bifxml", file(), "write the diagram as BIFXML");
  add("graphviz", file(), "write the diagram for Graphviz");
  add("max-situations", limit(limits.situations), "situations listed for one decision");
  add("max-cells", limit(limits.cells), "cells in one table");
  add("max-states", limit(limits.states), "states in a plan over several stages");
  return options;
}

po::options_description class_model_options() {
  po::options_description options("With a class model and DATA", kDecideHelpWidth);
  auto add = options.add_options();
  add("utilities", po::value<std::string>()->value_name("FILE"),
      "a CSV file: a row for each action, a column for each class");
  add("costs", po::value<std::string>()->value_name("FILE"),
      "a CSV file: each column that can be measured, and its cost");
  add("depth", po::value<int64_t>()->value_name("N")->default_value(1), "measurements to plan ahead");
  add_file_options(options);
  add_format_options(options);
  return options;
}

void add_decide_options(po::options_description& options) {
  options.add_options()(
      "max-steps", po::value<int64_t>()->value_name("N")->default_value(static_cast<int64_t>(decide::Limits{}.steps)),
      "steps in one search for proofs, or in the plan for one row");
  options.add(diagram_options()).add(class_model_options());
}

void refuse_options(const Invocation& invocation, const po::options_description& options, const char* reason) {
  for (const auto& [name, text] : invocation.typed) {
    if (options.find_nothrow(name, false)) throw UsageError(fmt::format("--{} {}", name, reason));
  }
}

decide::DecideOptions decide_options(const Invocation& invocation) {
  const auto texts = [&](const char* name) { return invocation.value<Texts>(name).value_or(Texts()); };
  decide::DecideOptions options;
  options.path = invocation.operands[0];
  options.examples = texts("example");
  options.reports = invocation.value<std::string>("reports").value_or("");
  options.look_ahead = invocation.flag("look-ahead");
  options.stages = count_option(invocation, "stages", 1, kLargestCount);
  options.without = texts("without");
  options.beliefs = texts("belief");
  options.hypotheses = texts("hypothesis");
  options.seen_at_end = texts("seen-at-end");
  options.tree = invocation.flag("tree");
  options.information = invocation.flag("information");
  options.sensitivity = invocation.flag("sensitivity");
  options.thresholds = invocation.flag("thresholds");
  options.why = texts("why");
  options.given = texts("given");
  options.runs = count_option(invocation, "simulate", 1, kLargestCount).value_or(0);
  options.truth = texts("truth");
  options.seed = invocation.given["seed"].as<uint64_t>();
  options.limits = {count_option(invocation, "max-steps", 1, kLargestCount).value_or(0),
                    count_option(invocation, "max-cells", 1, kLargestCount).value_or(0),
                    count_option(invocation, "max-states", 1, kLargestCount).value_or(0),
                    count_option(invocation, "max-situations", 0, kLargestCount).value_or(0)};
  options.threads = invocation.threads;
  return options;
}

// Another program may be waiting for each reply before it writes more.
void print_at_once(const std::string& text) {
  print_result(text);
  if (std::fflush(stdout) != 0) throw SystemError("cannot write standard output");
}

// A term may go on over several lines while a bracket is open.
void reply_to_standard_input(decide::Session& session, decide::Format format) {
  std::string pending;
  size_t first_line = 1;
  size_t lines = 0;
  int open = 0;
  for (std::string line; std::getline(std::cin, line);) {
    pending += line + '\n';
    ++lines;
    open = decide::open_brackets(line, open);
    if (open > 0) continue;
    print_at_once(session.feed(std::exchange(pending, ""), format, "<stdin>", std::exchange(first_line, lines + 1)));
  }
  print_at_once(session.feed(pending, format, "<stdin>", first_line));
}

void decide_for_rows(const Invocation& invocation) {
  const std::optional<std::string> utilities = invocation.value<std::string>("utilities");
  if (!utilities || invocation.operands.size() < 2) {
    throw UsageError("write 'sortal decide MODEL DATA --utilities FILE', or 'sortal decide THEORY'");
  }
  refuse_options(invocation, diagram_options(), "is for a theory or a diagram, not a class model");
  const std::string costs = invocation.value<std::string>("costs").value_or("");
  const ClassModel saved = open_model_by_cell(invocation);
  const Predictor& predictor = saved.predictor();
  const decide::ClassProblem problem = decide::load_class_problem(predictor, *utilities, costs);
  Texts paths(invocation.operands.begin() + 1, invocation.operands.end());
  const decide::RowPlanOptions options{input_files(invocation, predictor.model(), paths),
                                       count_option(invocation, "depth", 1, kLargestCount).value_or(1),
                                       count_option(invocation, "max-steps", 1, kLargestCount).value_or(0)};
  paths.insert(paths.end(), {*utilities, costs});
  OutputFile file(output_path(invocation, paths));
  const BatchSummary summary = decide::write_row_plans(predictor, problem, options, file);
  file.commit();
  print_notes(summary);
}

void decide_for_diagram(const Invocation& invocation) {
  refuse_options(invocation, class_model_options(), "is for a class model, given as MODEL DATA --utilities FILE");
  decide::DecideOptions options = decide_options(invocation);
  const bool interactive = options.reports == "-";
  if (interactive) options.reports.clear();
  const std::string bifxml = invocation.value<std::string>("bifxml").value_or("");
  const std::string graphviz = invocation.value<std::string>("graphviz").value_or("");
  Texts inputs = options.examples;
  inputs.insert(inputs.end(), {options.path, options.reports});
  const std::string html = invocation.value<std::string>("html").value_or("");
  const Texts outputs{bifxml, graphviz, html};
  for (const std::string& output : outputs) {
    for (const std::string& input : inputs) refuse_overwriting(input, output);
    if (!output.empty() && std::count(outputs.begin(), outputs.end(), output) > 1)
      throw UsageError(fmt::format("two outputs would go to {}; give each a file of its own", output));
  }
  const decide::Format format = invocation.flag("json") ? decide::Format::kJson : decide::Format::kText;
  decide::Session& session = keep_until_exit(decide::Session(options));
  for (const std::string& warning : session.warnings()) print_warning(warning);
  if (std::count(outputs.begin(), outputs.end(), "-") == 0) print_at_once(session.summary(format));
  if (interactive) reply_to_standard_input(session, format);
  if (!bifxml.empty()) write_file(bifxml, session.bifxml());
  if (!graphviz.empty()) write_file(graphviz, session.graphviz());
  if (!html.empty()) write_file(html, session.html());
}

ExitStatus run_decide(const Invocation& invocation) {
  const std::filesystem::path first = invocation.operands[0];
  const bool has_model = invocation.operands.size() > 1 || invocation.given.contains("utilities") ||
                         first.extension() == ".json" || std::filesystem::is_directory(first);
  has_model ? decide_for_rows(invocation) : decide_for_diagram(invocation);
  return ExitStatus::kDone;
}

}  // namespace

Command decide_command() {
  return {"decide", "THEORY|DIAGRAM|MODEL [DATA...]", "find the best policy, explain it, and learn from reports",
          add_decide_options, run_decide};
}

}  // namespace sortal
