#include "engine/decide/session/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "engine/decide/diagram/bifxml.h"
#include "engine/decide/diagram/graphviz.h"
#include "engine/decide/session/analysis.h"
#include "engine/decide/session/answer_page.h"
#include "engine/decide/session/answer_text.h"
#include "engine/decide/session/questions.h"
#include "engine/decide/wording.h"
#include "engine/system/files.h"
#include "engine/system/stopwatch.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

std::string json_line(const Json& answer) { return answer.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

// Inference does not know which file it works for.
template <class Action>
auto blaming(const Place& place, const Action& action) {
  try {
    return action();
  } catch (const LimitError& error) {
    fail(place, "{}", error.what());
  } catch (const Fault& fault) {
    fail(place, "{}", fault.what());
  }
}

void require_decisions(const Case& given, int count, const char* remedy) {
  for (int position = 0; position < count; ++position) {
    const Node& decision = given.diagram.nodes[given.diagram.decisions[position]];
    if (given.evidence[given.diagram.decisions[position]] != kUnset) continue;
    throw Fault(fmt::format("the decision {} is missing. {} Its options are {}.", decision.name, remedy,
                            join_some(decision.values)));
  }
}

}  // namespace

class Session::State {
 public:
  explicit State(const DecideOptions& options) : options_(options), problem_(options), load_seconds_(watch_.lap()) {}

  const Problem& problem() const { return problem_; }
  const Diagram& stage() const { return outlook_->stage; }
  bool lists_all() const { return options_.sensitivity; }
  Place place() const {
    const Diagram& diagram = problem_.diagram();
    return diagram.decisions.empty() ? diagram.nodes[0].place : diagram.nodes[diagram.decisions.back()].place;
  }

  void start() {
    belief_ = Belief(problem_.diagram());
    for (const std::string& text : options_.beliefs)
      for_option("belief", text, [&] { belief_ = problem_.believe(belief_, text); });
    history_.start = belief_;
    outlook_ = std::make_unique<Outlook>(problem_.diagram(), belief_, plan_after(0));
    solve_seconds_ = watch_.lap();
    if (options_.reports.empty()) return;
    const Source source{options_.reports, read_file(options_.reports)};  // It may have no reports yet.
    Parser parser(source);
    while (const std::optional<Clause> clause = parser.next_clause()) replies_.push_back(reply(*clause, false));
  }

  Json reply(const Clause& clause, bool always_policy) {
    return blaming(clause.place, [&] {
      const Term& term = clause.atom();
      if (!clause.is_choice() && clause.body.empty()) {
        if (term.name == "report")
          return report(problem_.bind(term.arguments, clause.place), clause.place, always_policy);
        if (term.name == "situation") return advise(problem_.bind(term.arguments, clause.place));
        if (term.is("why", 1)) return why(term.arguments[0]);
      }
      throw Fault(
          fmt::format("{} is not a report. Put the facts of one stage in report(...), or write situation(...) "
                      "or why(node).",
                      term.predicate()));
    });
  }

  // A page is worth a longer wait than a few lines of text.
  std::string page() {
    constexpr double kPagePatience = 200;
    return answer_page(std::filesystem::path(options_.path).filename().string(), summary(kPagePatience),
                       problem_.diagram(), *outlook_);
  }

  Json summary(double patience = 1) {
    const Diagram& diagram = problem_.diagram();
    std::vector<std::string> notes = problem_.notes();
    const Analysis analysis{diagram,  belief_, *outlook_, options_, plan_after(history_.reports.size()),
                            patience, notes};
    Json answer = Json::object();
    answer.get_ref<Json::object_t&>().reserve(32);  // Growing would copy every field so far.
    answer["expected_utility"] = outlook_->solution.expected_utility;
    analysis.add_totals(answer);
    answer["stages"] = diagram.stages;
    answer["stages_left"] = analysis.plan.stages;
    answer["look_ahead"] = options_.look_ahead;
    answer["belief"] = belief_json(diagram, belief_);
    answer["policy"] = policy_json(diagram, outlook_->policy);
    analysis.add_information(answer);
    analysis.add_distribution(answer);
    analysis.add_sensitivity(answer);
    analysis.add_thresholds(answer);
    const Explanation* explanation = problem_.explanation();
    if (explanation) answer["explanation"] = explanation_json(*explanation);
    answer["nodes"] = nodes_json(diagram, explanation ? explanation->operationality() : std::vector<std::string>());
    if (!options_.reports.empty()) answer["replies"] = replies_;
    if (options_.tree) answer["tree"] = tree_json(diagram, decision_tree(outlook_->acting.diagram));
    if (!options_.why.empty()) answer["why"] = answers_to_options();
    if (options_.runs > 0) answer["simulation"] = simulation(analysis.plan);
    answer["warnings"] = problem_.warnings();
    answer["notes"] = notes;
    answer["seconds"] = {{"load", load_seconds_}, {"solve", solve_seconds_}};
    return answer;
  }

 private:
  // Past the horizon there is always one more stage to solve.
  PlanOptions plan_after(size_t reports) const {
    const size_t stages = problem_.diagram().stages;
    return {stages - std::min(reports, stages - 1), options_.look_ahead, false, options_.limits, options_.threads};
  }

  ReportRecord record(const Case& given, const Place& place, const std::vector<double>& likelihoods,
                      const Belief& after) const {
    ReportRecord result{place.text(), given.diagram.describe(given.evidence), {}, {}};
    for (size_t which = 0, count = given.diagram.hypotheses().size(); which < count; ++which) {
      result.likelihoods.push_back(belief_.mean_given(which, likelihoods));
      result.belief_after.push_back(after.marginal_of(which));
    }
    return result;
  }

  Json report(Case given, const Place& place, bool always_policy) {
    require_decisions(given, given.diagram.decision_count(), "A report gives every decision.");
    const std::vector<double> likelihoods = belief_.likelihoods(given.diagram, given.evidence);
    Belief after = belief_;
    if (!after.update(likelihoods)) require_possible(belief_.apply(given.diagram), given.evidence);
    const size_t stage = history_.reports.size() + 1;
    auto outlook = std::make_unique<Outlook>(problem_.diagram(), after, plan_after(stage));
    const ReportRecord& taught = history_.reports.emplace_back(record(given, place, likelihoods, after));
    const bool changed = !same_choices(outlook_->policy, outlook->policy);
    Json answer;
    answer["stage"] = stage;
    answer["given"] = assignment_json(given.diagram, given.evidence);
    answer["ignored"] = given.ignored;
    const std::vector<int> hypotheses = given.diagram.hypotheses();
    for (size_t which = 0; which < hypotheses.size(); ++which) {
      const Node& node = given.diagram.nodes[hypotheses[which]];
      answer["likelihoods"][node.name] = by_value(node, taught.likelihoods[which]);
    }
    answer["belief"] = belief_json(given.diagram, after);
    answer["expected_utility"] = outlook->solution.expected_utility;
    if (outlook->acting.planned_total) answer["expected_total"] = *outlook->acting.planned_total;
    answer["policy_changed"] = changed;
    if (changed || always_policy) answer["policy"] = policy_json(outlook->stage, outlook->policy);
    latest_ = {std::move(given), std::exchange(belief_, std::move(after)), stage - 1};
    outlook_ = std::move(outlook);
    return answer;
  }

  Json advise(Case given) {
    const std::vector<int>& decisions = given.diagram.decisions;
    const auto next =
        std::find_if(decisions.begin(), decisions.end(), [&](int node) { return given.evidence[node] == kUnset; });
    if (next == decisions.end()) throw Fault("every decision has been taken. Send these facts as a report(...).");
    if (evidence_before(given.diagram, given.evidence, given.diagram.position_of(*next)) != given.evidence) {
      require_decisions(given, given.diagram.decision_count(), "Some of these facts come after it.");
    }
    const Diagram acting = ActingDiagram(given.diagram, belief_, plan_after(history_.reports.size())).diagram;
    given.evidence.resize(acting.nodes.size(), kUnset);  // Looking ahead adds a node for the later stages.
    require_possible(acting, given.evidence);
    const std::vector<double> values = option_values(acting, *next, given.evidence);
    const Node& decision = acting.nodes[*next];
    Json answer;
    answer["given"] = assignment_json(acting, given.evidence);
    answer["ignored"] = given.ignored;
    answer["decision"] = decision.name;
    answer["choice"] = decision.values[best_option(values)];
    answer["values"] = by_value(decision, values);
    latest_ = {std::move(given), belief_, history_.reports.size()};
    return answer;
  }

  // About the latest report or situation, as things stood then.
  Json why(const Term& term) {
    Case known{outlook_->acting.diagram, {}, {}};
    if (latest_) {
      known = latest_->given;
      known.diagram = ActingDiagram(known.diagram, latest_->belief, plan_after(latest_->reports)).diagram;
    }
    known.evidence.resize(known.diagram.nodes.size(), kUnset);
    return answer_why(problem_, history_, known, latest_ && latest_->reports < history_.reports.size(),
                      term.is("=", 2) ? term.arguments[0].label() + "=" + value_of(term).label() : term.label());
  }

  Json answers_to_options() const {
    const Diagram& diagram = outlook_->acting.diagram;
    Case known{diagram, diagram.nothing_known(), {}};
    for (const std::string& text : options_.given) {
      const Setting setting(text);
      for_option("given", text, [&] {
        set_evidence(diagram, diagram.require(problem_.general_name(setting.node)), setting.value, known.evidence);
      });
    }
    Json answers;
    for (const std::string& text : options_.why)
      for_option("why", text, [&] { answers.push_back(answer_why(problem_, history_, known, false, text)); });
    return answers;
  }

  Json simulation(const PlanOptions& plan) const {
    Belief truth = belief_;
    for (const std::string& text : options_.truth)
      for_option("truth", text, [&] { truth = problem_.believe(truth, text); });
    const Diagram& diagram = problem_.diagram();
    return simulation_json(diagram, belief_, simulate(diagram, belief_, truth, options_.runs, options_.seed, plan),
                           options_.runs);
  }

  struct Moment {
    Case given;
    Belief belief;
    size_t reports = 0;
  };

  Stopwatch watch_;
  DecideOptions options_;
  Problem problem_;
  double load_seconds_;
  double solve_seconds_ = 0;
  Belief belief_;
  History history_;
  std::unique_ptr<Outlook> outlook_;
  std::optional<Moment> latest_;
  Json replies_ = Json::array();
};

Session::Session(const DecideOptions& options) {
  if (!options.given.empty() && options.why.empty())
    throw UsageError(fmt::format("{} says what is known for {}; add a question", spelled("given"), spelled("why")));
  if (!options.truth.empty() && options.runs == 0)
    throw UsageError(fmt::format("{} is for a simulation; add {} RUNS", spelled("truth"), spelled("simulate")));
  state_ = blaming({options.path}, [&] { return std::make_unique<State>(options); });
  blaming(state_->place(), [&] { state_->start(); });
}

Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

const std::vector<std::string>& Session::warnings() const { return state_->problem().warnings(); }

std::string Session::summary(Format format) {
  const Json answer = blaming(state_->place(), [&] { return state_->summary(); });
  return format == Format::kJson ? json_line(answer) : summary_text(answer, state_->lists_all());
}

std::string Session::html() {
  return blaming(state_->place(), [&] { return state_->page(); });
}

std::string Session::feed(std::string_view text, Format format, const std::string& source, size_t first_line) {
  Parser parser(text, {source, first_line});
  std::string replies;
  while (const std::optional<Clause> clause = parser.next_clause()) {
    const Json reply = state_->reply(*clause, true);
    replies += format == Format::kJson ? json_line(reply) : reply_text(reply);
  }
  return replies;
}

std::string Session::bifxml() const { return write_bifxml(state_->stage()); }

std::string Session::graphviz() const { return write_graphviz(state_->problem().diagram()); }

}  // namespace sortal::decide
