// Depth-first resolution in file order, in which each node takes one value. It keeps its own stacks, so deep
// recursion in a theory ends in an error, not a crash.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "engine/decide/language/theory.h"

namespace sortal::decide {

// How one goal was met.
struct Step {
  enum class Kind : uint8_t { kClause, kFact, kBuiltin, kKnownNode };  // kFact: a plain fact from outside the theory.

  Kind kind = Kind::kClause;
  Instance goal;
  const Clause* clause = nullptr;
  uint32_t head = 0;
  const Term* node = nullptr;  // For kKnownNode, in `apply`: the candidate that met the goal.
};

struct ProvedNode {
  Term atom;
  const Clause* clause = nullptr;
  double log_probability = 0;  // Of the proof up to and including this node.
  size_t facts = 0;            // Likewise, how many of the given atoms it has used.
};

struct Failure {
  std::string goal;
  Place place;
  size_t depth = 0;  // Goals met before it, plus one.
};

class Prover {
 public:
  using Visitor = std::function<bool()>;  // Called for each solution. Returns whether to look for more.
  // The nodes that a goal may be about. They must stay where they are while the clause runs.
  using NodeFinder = std::function<const std::deque<Term>&(const Term& goal)>;

  Prover(const Theory& theory, const Database& facts, size_t max_steps)
      : theory_(theory), facts_(facts), bindings_(max_steps) {}

  // Proves the body of `query`, nodes through their clauses. A node among `given` takes only that value. A node whose
  // name stays open is tried with each of `objects`. A branch ends once `hopeless` says so.
  void prove(const Clause& query, const std::vector<Term>& given, const std::vector<Term>& objects,
             const Visitor& hopeless, const Visitor& visit);

  // Runs the body of a clause once `head` is unified with `node`, looking nodes up with `find`. Goals that need an
  // unknown value are taken to hold.
  void apply(const Clause& clause, Instance head, const Term& node, const NodeFinder& find, const Visitor& visit);
  // As `apply`, but visits each distinct binding of the clause's variables once.
  void each_instance(const Clause& clause, const Term& head, const Term& node, const NodeFinder& find,
                     const Visitor& visit);

  // From now on, appends each goal that is looked up among the facts from outside the theory.
  void watch_facts(std::vector<Term>& goals) { asked_ = &goals; }

  // The state of the search, for visitors. The variables of the query or clause are in frame 0.
  Bindings& bindings() { return bindings_; }
  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<ProvedNode>& nodes() const { return nodes_; }
  // The goal that failed furthest into a proof.
  const Failure& deepest_failure() const { return failure_; }

 private:
  static constexpr int kDone = -1;

  // A goal to meet, or the end of a node's clause, where its value is recorded. Goals form linked lists.
  struct Pending {
    Instance goal;
    const Clause* owner = nullptr;
    size_t line = 0;
    int next = kDone;
    int enclosing = kDone;  // The end of the nearest node whose proof this is part of.
    bool ends_node = false;
    uint32_t head = 0;   // With ends_node: which of the owner's heads,
    uint32_t frame = 0;  // and where its variables are.
  };

  struct Choice {
    int goal = kDone;
    size_t alternative = 0;
    Bindings::Mark mark;
    size_t goals = 0;
    size_t steps = 0;
    size_t nodes = 0;
  };

  void start(const Clause& clause);
  void run(const Clause& clause, const Visitor& visit);
  int push_body(const Clause& clause, uint32_t frame, int next, int enclosing);
  Choice choice(size_t alternative) const;
  bool advance(const Pending& pending, size_t alternative);
  bool call_node(const Pending& pending, size_t alternative);
  bool call_clauses(const Pending& pending, size_t alternative, bool is_node);
  template <class Terms>
  bool pick(Instance term, const Terms& candidates, size_t& alternative);
  Instance with_fresh_variables(const Term& term);
  bool end_node(const Pending& pending, size_t alternative);
  bool finish(const Pending& pending, Step::Kind kind, const Term* node = nullptr);
  const Term* given_value(const Term& atom);
  const ProvedNode* proved(const Term& atom);
  void note_failure(const Pending& pending, const char* remark = "");

  const Theory& theory_;
  const Database& facts_;
  Bindings bindings_;
  const std::vector<Term>* given_ = nullptr;
  const std::vector<Term>* objects_ = nullptr;
  const NodeFinder* known_ = nullptr;
  std::vector<Term>* asked_ = nullptr;
  const Visitor* hopeless_ = nullptr;
  int current_ = kDone;
  std::vector<Pending> goals_;
  std::vector<Choice> choices_;
  std::vector<Step> steps_;
  std::vector<ProvedNode> nodes_;
  Failure failure_;
};

}  // namespace sortal::decide
