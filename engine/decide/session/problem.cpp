#include "engine/decide/session/problem.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "engine/decide/diagram/bifxml.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

std::string stripped(const std::string& text) {
  const size_t start = text.find_first_not_of(' ');
  return start == std::string::npos ? "" : text.substr(start, text.find_last_not_of(' ') + 1 - start);
}

// A report on a diagram holds facts such as Result = open, or result(open).
Case bind_by_name(const Diagram& diagram, const std::vector<Term>& facts) {
  Case result{diagram, diagram.nothing_known(), {}};
  for (const Term& fact : facts) {
    if (fact.arguments.empty()) throw Fault(fmt::format("{} gives no value. Write Node = value.", fact.text()));
    const std::string name = fact.is("=", 2) ? fact.arguments[0].label() : node_name(fact);
    set_evidence(diagram, diagram.require(name), value_of(fact).label(), result.evidence);
  }
  return result;
}

bool same_hypotheses(const Diagram& left, const Diagram& right) {
  const std::vector<int> ours = left.hypotheses();
  const std::vector<int> theirs = right.hypotheses();
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), [&](int a, int b) {
    return left.nodes[a].name == right.nodes[b].name && left.nodes[a].values == right.nodes[b].values;
  });
}

}  // namespace

Setting::Setting(const std::string& text) : node(stripped(text.substr(0, text.find('=')))) {
  if (const size_t sign = text.find('='); sign != std::string::npos) value = stripped(text.substr(sign + 1));
}

Problem::Problem(const DecideOptions& options) : options_(options) {
  if (options.stages && (*options.stages < 1 || *options.stages > kMaxStages)) {
    throw UsageError(fmt::format("{} takes a number from 1 to {}", spelled("stages"), kMaxStages));
  }
  load(options);
  adjust(diagram_);
}

void Problem::load(const DecideOptions& options) {
  Source source = read_source(options.path);
  if (looks_like_xml(source)) {
    if (!options.examples.empty())
      throw UsageError(options.path + fmt::format(" is a diagram, which needs no {}", spelled("example")));
    LoadedDiagram loaded = read_bifxml(std::move(source), options.limits.cells, options.threads);
    diagram_ = std::move(loaded.diagram);
    if (loaded.implied_arcs == 0) return;
    notes_.push_back(fmt::format("Added {} implied arc{} into decisions, since nothing seen or decided is forgotten.",
                                 loaded.implied_arcs, loaded.implied_arcs == 1 ? "" : "s"));
    return;
  }
  std::vector<Source> examples;
  examples.reserve(options.examples.size());
  for (const std::string& path : options.examples) examples.push_back(read_source(path));
  Explanation& explanation = explanation_.emplace(source, examples, options.limits);
  diagram_ = explanation.diagram();
  warnings_ = explanation.doubts();
  notes_ = explanation.notes();
}

void Problem::adjust(Diagram& diagram) const {
  const auto each = [&](const char* option, const std::vector<std::string>& names, const auto& change) {
    for (const std::string& name : names) {
      for_option(option, name, [&] {
        Node& node = diagram.nodes[diagram.require(general_name(name))];
        if (!node.is_chance()) throw Fault("this is a decision. Name a chance node.");
        change(node);
      });
    }
  };
  each("hypothesis", options_.hypotheses, [](Node& node) { node.hypothesis = true; });
  each("seen-at-end", options_.seen_at_end,
       [&](Node& node) { node.known_from = std::min(node.known_from, diagram.decision_count()); });
  each("without", options_.without, [](Node& node) { node.known_from = kNeverSeen; });
  diagram.stages = options_.stages.value_or(diagram.stages);
  check_timing(diagram);
}

Case Problem::bind(const std::vector<Term>& facts, const Place& place) {
  if (!explanation_) return bind_by_name(diagram_, facts);
  for (const Term& fact : facts) {
    if (!fact.is_ground()) throw Fault(fact.text() + " holds a variable. Start names in lower case, or quote them.");
  }
  Case result = explanation_->bind(facts, place);
  adjust(result.diagram);
  if (!same_hypotheses(result.diagram, diagram_)) {
    throw Fault("these facts give a hypothesis other values. Let its values be the same in every case.");
  }
  return result;
}

std::string Problem::general_name(const std::string& name) const {
  if (!explanation_) return name;
  for (const Term& node : explanation_->general().nodes) {
    if (node_name(substitute(node, explanation_->general().objects)) == name) return node_name(node);
  }
  return name;
}

Belief Problem::believe(const Belief& belief, const std::string& text) const {
  Setting setting(text);
  const int node = diagram_.require(general_name(setting.node));
  const std::vector<int> hypotheses = diagram_.hypotheses();
  const size_t hypothesis = std::find(hypotheses.begin(), hypotheses.end(), node) - hypotheses.begin();
  if (hypothesis == hypotheses.size())
    throw Fault(fmt::format("this is not a hypothesis. Declare it one, or use {}.", spelled("hypothesis")));
  double probability = 1;
  if (const size_t colon = setting.value.rfind(':');
      colon != std::string::npos && diagram_.nodes[node].find_value(setting.value) == kUnset) {
    const char* end = setting.value.data() + setting.value.size();
    const auto [stop, error] = std::from_chars(setting.value.data() + colon + 1, end, probability);
    if (error != std::errc() || stop != end || !(probability >= 0 && probability <= 1)) {
      throw Fault("give a probability from 0 to 1 after the colon.");
    }
    setting.value.erase(colon);
  }
  const int value = diagram_.require_value(node, setting.value);
  std::vector<double> shares = belief.marginal_of(hypothesis);
  shares[value] = 0;
  const double rest = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (rest == 0 && probability < 1) throw Fault("every other value has been ruled out. Leave out the probability.");
  for (double& share : shares) share = rest == 0 ? 0 : share / rest * (1 - probability);
  shares[value] = probability;
  return belief.with_marginal(hypothesis, shares);
}

}  // namespace sortal::decide
