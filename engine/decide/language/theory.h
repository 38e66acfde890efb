// A domain theory: its clauses and declarations, checked as far as they can be without an example.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/decide/language/bindings.h"
#include "engine/decide/language/database.h"

namespace sortal::decide {

inline constexpr size_t kMaxStages = 1'000'000;

struct Observable {
  std::string name;
  size_t arity = 0;
  size_t before = 0;  // Among the theory's decisions; their number stands for `end`.
  Place place;

  std::string predicate() const { return name + '/' + std::to_string(arity); }
};

class Theory {
 public:
  explicit Theory(const Source& source);

  const std::string& file() const { return file_; }
  const Database& database() const { return database_; }
  size_t stages() const { return stages_; }
  const std::vector<const Clause*>& decisions() const { return decisions_; }
  const std::vector<Observable>& observables() const { return observables_; }
  // Clauses of the form utility(Atom, Amount).
  const std::vector<Clause>& utilities() const { return utilities_; }
  std::vector<const Clause*> utilities_of(const std::string& predicate) const;

  bool is_uncertain(const std::string& predicate) const { return uncertain_.contains(predicate); }
  bool is_hypothesis(const std::string& predicate) const { return hypotheses_.contains(predicate); }
  bool is_dynamic(const std::string& predicate) const { return dynamic_.contains(predicate); }
  // Defined here, or declared to come from examples and reports.
  bool knows(const std::string& predicate) const {
    return database_.defines(predicate) || dynamic_.contains(predicate);
  }
  bool mentions(const std::string& atom) const { return atoms_.contains(atom); }

  // Fails on the first goal whose predicate is neither known nor among those given.
  void require_known_goals(const std::set<std::string>& given) const;

 private:
  void add(Clause clause, std::vector<Clause>& observations);
  void collect_atoms(const Term& term);
  void find_uncertain_predicates();
  void add_observables(const std::vector<Clause>& declarations);
  void require_uncertain(const std::string& predicate, const Place& place) const;
  void require_plain_body(const Clause& clause, const char* what) const;
  void require_possible_value(const Term& atom, const Place& place) const;
  void check_clause(const Clause& clause) const;

  std::string file_;
  Database database_;
  size_t stages_ = 0;
  std::vector<const Clause*> decisions_;
  std::vector<Observable> observables_;
  std::vector<Clause> utilities_;
  std::multimap<std::string, size_t> utilities_by_predicate_;
  std::map<std::string, Place> hypotheses_;
  std::set<std::string> uncertain_;
  std::set<std::string> dynamic_;
  std::set<std::string> atoms_;
};

// The probability of each head of a clause whose variables are in `frame`. Throws a Fault unless they are a
// distribution. Each option of a decision gets 1.
std::vector<double> head_probabilities(const Clause& clause, uint32_t frame, Bindings& bindings);

}  // namespace sortal::decide
