// Clauses in file order, indexed by predicate and first argument.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/decide/language/parser.h"

namespace sortal::decide {

struct Alternative {
  const Clause* clause = nullptr;
  uint32_t head = 0;
};

class Database {
 public:
  Database() = default;
  explicit Database(const std::vector<Clause>& clauses);
  Database(Database&&) = default;
  Database& operator=(Database&&) = default;

  void add(Clause clause);
  const std::deque<Clause>& clauses() const { return clauses_; }
  bool defines(const std::string& predicate) const { return predicates_.contains(predicate); }

  // The heads of a predicate. Given a goal's first argument, some that cannot match it are left out.
  std::span<const Alternative> heads(const std::string& predicate, const Term* first_argument = nullptr) const;

 private:
  struct Predicate {
    std::vector<Alternative> heads;
    std::unordered_map<std::string, std::vector<Alternative>> by_first_argument;
    bool indexed = true;  // No head starts with a variable.
  };

  std::deque<Clause> clauses_;
  std::unordered_map<std::string, Predicate> predicates_;
};

}  // namespace sortal::decide
