#include "engine/decide/explanation/tabulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "engine/decide/diagram/parent_marginals.h"
#include "engine/decide/explanation/node_utility.h"
#include "engine/decide/explanation/widening.h"
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

constexpr double kMaxRows = 1e6;          // Each is a search of its own.
constexpr size_t kStepsForEachRow = 200;  // On top of the limit for the whole table.

// One instance of a clause whose body holds.
struct Application {
  int clause = 0;  // Among the node's kept clauses.
  std::vector<Term> values;
  std::vector<double> probabilities;
};

// The values that a node's clauses yield: in the order written, and computed numbers by size.
class ValueList {
 public:
  int number_of(const Term& value, int clause, size_t head) {
    const std::pair origin(clause, head);
    const auto [entry, is_new] = numbers_.emplace(value.text(), static_cast<int>(values_.size()));
    if (is_new) values_.push_back({value, origin});
    values_[entry->second].origin = std::min(values_[entry->second].origin, origin);
    return entry->second;
  }

  // `places` receives the final place of each number.
  std::vector<Term> sorted(std::vector<int>& places) const {
    std::vector<int> order(values_.size());
    std::iota(order.begin(), order.end(), 0);
    const auto key = [&](int i) { return std::pair(values_[i].origin, values_[i].term.number); };
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return key(a) < key(b); });
    std::vector<Term> terms;
    places.resize(order.size());
    for (const int number : order) {
      places[number] = static_cast<int>(terms.size());
      terms.push_back(values_[number].term);
    }
    return terms;
  }

 private:
  struct Value {
    Term term;
    std::pair<int, size_t> origin;
  };
  std::vector<Value> values_;
  std::map<std::string, int> numbers_;
};

class Tabulator {
 public:
  Tabulator(const Theory& theory, const Generalisation& general, const Database& facts, const Limits& limits)
      : theory_(theory), facts_(facts), limits_(limits), proved_(static_cast<int>(general.proved)) {
    for (const Clause* decision : theory.decisions()) ranks_.emplace(decision, ranks_.size());
    for (const Observable& observable : theory.observables()) observables_.emplace(observable.predicate(), &observable);
    diagram_.stages = theory.stages();
    diagram_.max_cells = limits.cells;
    for (const Term& node : general.nodes) {
      atoms_.push_back(substitute(node, general.objects));
      names_.push_back(node_name(node));
    }
  }

  Tabulation build() {
    clauses_ = widen(theory_, facts_, atoms_, limits_);
    for (int kept = 0; kept < proved_; ++kept) {
      std::stable_partition(clauses_[kept].begin(), clauses_[kept].end(),
                            [&](const KeptClause& clause) { return !fills_gaps_only(kept, clause); });
    }
    numbers_.resize(atoms_.size());
    const std::vector<int> order = parents_before_children();
    for (const int kept : order) add_node(kept);
    for (const int kept : order) {
      set_time(diagram_.nodes[numbers_[kept]], atoms_[kept].predicate());
      add_utility(kept);
    }
    check_timing(diagram_);
    std::vector<Term> used;
    for (const Clause& fact : facts_.clauses()) {
      if (used_.contains(&fact)) used.push_back(fact.atom());
    }
    return {std::move(diagram_), std::move(used), std::move(asked_)};
  }

 private:
  // A node that was added for another's sake may revive a rival account. The example's choice stands.
  bool fills_gaps_only(int kept, const KeptClause& clause) const {
    return kept < proved_ && !clause.parents.empty() && *clause.parents.rbegin() >= proved_;
  }

  std::vector<int> parents_of(int kept) const {
    std::set<int> parents;
    for (const KeptClause& clause : clauses_[kept]) parents.insert(clause.parents.begin(), clause.parents.end());
    return {parents.begin(), parents.end()};
  }

  size_t decision_rank(const Clause* clause) const { return clause->decision ? ranks_.at(clause) : ranks_.size(); }

  // Decisions come first, in the order written.
  std::vector<int> parents_before_children() const {
    std::vector<std::vector<int>> parents(atoms_.size());
    for (size_t kept = 0; kept < atoms_.size(); ++kept) parents[kept] = parents_of(static_cast<int>(kept));
    std::vector<int> cycle;
    std::vector<int> order = parents_first(parents, cycle);
    if (!cycle.empty()) refuse_cycle(cycle);
    const auto rank = [&](int kept) { return decision_rank(clauses_[kept][0].clause); };
    std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) < rank(b); });
    return order;
  }

  [[noreturn]] void refuse_cycle(std::vector<int> cycle) const {
    cycle.push_back(cycle[0]);
    std::vector<std::string> names;
    names.reserve(cycle.size());
    for (const int kept : cycle) names.push_back(names_[kept]);
    const std::vector<KeptClause>& clauses = clauses_[cycle[0]];
    const auto culprit =
        std::find_if(clauses.begin(), clauses.end(), [&](const auto& c) { return c.parents.contains(cycle[1]); });
    fail(culprit->clause->place, "the nodes form a cycle: {}. Remove one of these dependences.",
         join(names, " needs "));
  }

  Application only_application(Prover& prover, int kept, const std::deque<Term>& known) {
    const Prover::NodeFinder find = [&](const Term&) -> const std::deque<Term>& { return known; };
    std::vector<Application> found;
    for (size_t index = 0; index < clauses_[kept].size() && found.size() < 2; ++index) {
      const Clause& clause = *clauses_[kept][index].clause;
      if (!found.empty() && fills_gaps_only(kept, clauses_[kept][index]) &&
          !fills_gaps_only(kept, clauses_[kept][found[0].clause])) {
        break;
      }
      prover.each_instance(clause, clause.atom(), atoms_[kept], find, [&] {
        for (const Step& step : prover.steps()) {
          if (step.kind == Step::Kind::kFact) used_.insert(step.clause);
        }
        found.push_back({static_cast<int>(index), {}, head_probabilities(clause, 0, prover.bindings())});
        for (const Head& head : clause.heads) {
          found.back().values.push_back(prover.bindings().resolve({&value_of(head.atom), 0}));
          if (found.back().values.back().is_ground()) continue;
          throw Fault(fmt::format("the value of {} is unbound. Add a goal that gives it one.", names_[kept]));
        }
        return found.size() < 2;
      });
    }
    if (found.size() == 1) return std::move(found[0]);
    std::vector<std::string> parts;
    parts.reserve(known.size());
    for (const Term& atom : known) parts.push_back(atom.text());
    const std::string when = known.empty() ? "" : " when " + join(parts);
    const bool is_proved = kept < proved_;
    if (found.empty()) {
      fail(clauses_[kept][0].clause->place, "no clause gives {} a value{}. Add one{}.", names_[kept], when,
           is_proved ? "; if the theory has one that needs other nodes, add an example that uses it" : "");
    }
    fail(clauses_[kept][found[1].clause].clause->place,
         "two clauses apply to {}{}: this one and {}. Make their conditions exclude each other{}.", names_[kept], when,
         found[0].clause == found[1].clause
             ? "another instance of it"
             : fmt::format("the one on line {}", clauses_[kept][found[0].clause].clause->place.line),
         is_proved ? "" : ", or choose between the accounts with an example that gives this node");
  }

  void require_room(const Node& node, double rows, double values) const {
    if (rows <= kMaxRows && rows * values <= static_cast<double>(limits_.cells)) return;
    fail(node.place,
         "the table of {} has {:.0f} rows of {} cells; the limits are {:.0f} rows and {} cells ({}). Combine its "
         "parents a few at a time, in nodes of their own.",
         node.name, rows, values, kMaxRows, limits_.cells, spelled("max-cells"));
  }

  struct Entry {
    size_t row;
    int value;
    double probability;
  };

  // Runs the clauses on each combination of parent values that can occur.
  std::vector<Entry> run_rows(int kept, const Node& node, ValueList& values, Origin& origin) {
    require_room(node, cell_count(diagram_.axes(node.parents)), 1);
    const Factor possible = marginals_.of(node.parents);
    origin.rule_of_row.assign(possible.size(), kUnset);
    std::deque<Term> known;
    for (const int parent : parents_of(kept)) known.push_back(atoms_[parent]);
    std::vector<Entry> entries;
    Prover prover(theory_, facts_, limits_.steps);
    for (size_t row = 0; row < origin.rule_of_row.size(); ++row) {
      if (possible.cells()[row] == 0) continue;
      for (size_t i = 0; i < known.size(); ++i) {
        const Axis& axis = possible.axes()[i];
        known[i].arguments.back() = values_[axis.node][row / axis.stride % axis.size];
      }
      prover.bindings().allow(kStepsForEachRow * (1 + known.size()) * clauses_[kept].size());
      const Application application = only_application(prover, kept, known);
      origin.rule_of_row[row] = application.clause;
      for (size_t head = 0; head < application.values.size(); ++head) {
        entries.push_back({row, values.number_of(application.values[head], application.clause, head),
                           application.probabilities[head]});
      }
    }
    return entries;
  }

  void add_node(int kept) {
    const Clause& first = *clauses_[kept][0].clause;
    Node node;
    node.name = names_[kept];
    node.place = first.place;
    node.hypothesis = theory_.is_hypothesis(atoms_[kept].predicate());
    for (const int parent : parents_of(kept)) node.parents.push_back(numbers_[parent]);
    auto origin = std::make_shared<Origin>();
    for (const KeptClause& clause : clauses_[kept]) {
      origin->rules.push_back({clause.clause->text(), clause.clause->place, {}});
      for (const int parent : clause.parents) origin->rules.back().parents.push_back(numbers_[parent]);
    }
    ValueList values;
    const std::vector<Entry> entries = run_rows(kept, node, values, *origin);
    std::vector<int> places;
    for (const Term& value : values_.emplace_back(values.sorted(places))) node.values.push_back(value.label());
    const size_t rows = origin->rule_of_row.size();
    const size_t width = node.values.size();
    require_room(node, static_cast<double>(rows), static_cast<double>(width));
    std::vector<double> cells(rows * width);
    for (size_t row = 0; row < rows; ++row) cells[row * width] = origin->rule_of_row[row] == kUnset ? 1 : 0;
    for (const Entry& entry : entries) cells[entry.row * width + places[entry.value]] += entry.probability;
    node.origin = std::move(origin);
    if (first.decision) {
      node.kind = Node::Kind::kDecision;
      diagram_.decisions.push_back(diagram_.size());
      node.known_from = diagram_.decision_count();
      decision_ranks_.push_back(decision_rank(&first));
    }
    numbers_[kept] = diagram_.add(std::move(node), std::move(cells));
  }

  void set_time(Node& node, const std::string& predicate) const {
    if (!node.is_chance() || !observables_.contains(predicate)) return;
    const Observable& observable = *observables_.at(predicate);
    const auto next = std::lower_bound(decision_ranks_.begin(), decision_ranks_.end(), observable.before);
    node.known_from = static_cast<int>(next - decision_ranks_.begin());
    node.place = observable.place;
  }

  void add_utility(int kept) {
    Node node;
    Prover prover(theory_, facts_, limits_.steps);
    prover.watch_facts(asked_);
    auto origin = std::make_shared<Origin>();
    std::vector<double> amounts;
    for (const Term& value : values_[numbers_[kept]]) {
      const auto [amount, clause] = utility_of(theory_, prover, with_value(atoms_[kept], value));
      amounts.push_back(amount.to_double());
      origin->rule_of_row.push_back(clause ? static_cast<int>(origin->rules.size()) : kUnset);
      if (!clause) continue;
      origin->rules.push_back({clause->text(), clause->place, {numbers_[kept]}});
      node.place = clause->place;
    }
    if (node.place.line == 0) return;
    node.name = "utility(" + names_[kept] + ")";
    node.kind = Node::Kind::kUtility;
    node.parents = {numbers_[kept]};
    node.origin = std::move(origin);
    diagram_.add(std::move(node), std::move(amounts));
  }

  const Theory& theory_;
  const Database& facts_;
  Limits limits_;
  int proved_;
  std::map<const Clause*, size_t> ranks_;  // Of the theory's decisions.
  std::map<std::string, const Observable*> observables_;
  std::set<const Clause*> used_;
  std::vector<Term> asked_;
  // These four have an entry for each kept node.
  std::vector<Term> atoms_;
  std::vector<std::string> names_;
  std::vector<std::vector<KeptClause>> clauses_;
  std::vector<int> numbers_;  // In the diagram.
  Diagram diagram_;
  ParentMarginals marginals_{diagram_};
  std::vector<std::vector<Term>> values_;  // For each node of the diagram.
  std::vector<size_t> decision_ranks_;     // For each decision of the diagram, its place among the theory's.
};

}  // namespace

Tabulation tabulate(const Theory& theory, const Generalisation& general, const Database& facts, const Limits& limits) {
  return Tabulator(theory, general, facts, limits).build();
}

}  // namespace sortal::decide
