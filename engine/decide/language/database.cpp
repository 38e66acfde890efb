#include "engine/decide/language/database.h"

namespace sortal::decide {
namespace {

std::string index_key(const Term& argument) { return argument.is_number() ? argument.text() : argument.name; }

}  // namespace

Database::Database(const std::vector<Clause>& clauses) {
  for (const Clause& clause : clauses) add(clause);
}

void Database::add(Clause clause) {
  const Clause& stored = clauses_.emplace_back(std::move(clause));
  Predicate& predicate = predicates_[stored.atom().predicate()];
  for (uint32_t head = 0; head < stored.heads.size(); ++head) {
    const std::vector<Term>& arguments = stored.heads[head].atom.arguments;
    predicate.heads.push_back({&stored, head});
    if (arguments.empty() || arguments[0].is_variable()) predicate.indexed = false;
    if (predicate.indexed) predicate.by_first_argument[index_key(arguments[0])].push_back({&stored, head});
  }
}

std::span<const Alternative> Database::heads(const std::string& predicate, const Term* first_argument) const {
  const auto found = predicates_.find(predicate);
  if (found == predicates_.end()) return {};
  if (!found->second.indexed || !first_argument || first_argument->is_variable()) return found->second.heads;
  const auto bucket = found->second.by_first_argument.find(index_key(*first_argument));
  if (bucket == found->second.by_first_argument.end()) return {};
  return bucket->second;
}

}  // namespace sortal::decide
