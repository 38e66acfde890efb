// The diagram that examples select from a theory, or that of a whole theory, and the way to apply it to later cases.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/decide/diagram/diagram.h"
#include "engine/decide/explanation/generalisation.h"
#include "engine/decide/explanation/proof.h"

namespace sortal::decide {

// Ground facts about one stage, in terms of a diagram.
struct Case {
  Diagram diagram;
  Assignment evidence;
  std::vector<std::string> ignored;  // Facts about nodes that the diagram left out.
};

// Sets one node of the evidence. Throws a Fault for an unknown value or a second one.
void set_evidence(const Diagram& diagram, int node, const std::string& value, Assignment& evidence);

class Explanation {
 public:
  struct Lesson {
    Example example;
    ProofSearch search;
    std::string rule;
    std::vector<std::string> unused;  // Facts that neither the chosen proof nor the diagram needs.
  };

  // An example that gives no node selects nothing, and only lends its plain facts.
  Explanation(const Source& theory, const std::vector<Source>& examples, const Limits& limits);

  const Theory& theory() const { return theory_; }
  const std::vector<Lesson>& lessons() const { return lessons_; }
  const Generalisation& general() const { return general_; }
  const Diagram& diagram() const { return diagram_; }
  const std::vector<std::string>& operationality() const { return operationality_; }
  // What was supposed or left out.
  const std::vector<std::string>& notes() const { return notes_; }

  // Binds the case's objects through the preconditions. The tables and the nodes that utilities add are those for its
  // own plain facts alone. Throws a Fault if the facts do not fit.
  Case bind(const std::vector<Term>& facts, const Place& place);

  // One sentence for each decision of an example that is not the best for the facts that it gives, and for each
  // utility whose nodes could not be listed.
  std::vector<std::string> doubts();

 private:
  void learn_from_examples();
  void complete();
  std::string key_of(const Substitution& objects, const std::vector<Clause>& plain) const;
  Case make_case(const Substitution& objects, const std::vector<Clause>& plain, const std::vector<Term>& nodes);

  Theory theory_;
  Limits limits_;
  std::vector<Lesson> lessons_;
  std::set<std::string> example_predicates_;
  Generalisation general_;
  Diagram diagram_;
  std::vector<std::string> operationality_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  struct CaseDiagram {
    Diagram diagram;
    std::vector<Term> nodes;
  };
  std::map<std::string, CaseDiagram> diagrams_by_context_;
};

}  // namespace sortal::decide
