#include "engine/decide/facts/fact_base.h"

#include "engine/decide/language/parser.h"

namespace sortal::decide {

FactBase::FactBase(const std::vector<Source>& sources) {
  std::unordered_map<std::string, size_t> relation_numbers;
  std::unordered_map<std::string, uint32_t> constant_numbers;
  for (const Source& source : sources) {
    Parser parser(source);
    while (const std::optional<Clause> fact = parser.next_fact()) {
      const Term& atom = fact->atom();
      const size_t number = relation_numbers.try_emplace(atom.predicate(), relations.size()).first->second;
      if (number == relations.size()) relations.push_back({atom.name, atom.arguments.size(), {}});
      for (const Term& argument : atom.arguments) {
        const auto [entry, is_new] =
            constant_numbers.try_emplace(argument.label(), static_cast<uint32_t>(labels.size()));
        relations[number].arguments.push_back(entry->second);
        if (!is_new) continue;
        // A table holds decimals, not fractions.
        const bool fraction = argument.is_number() && entry->first.find('/') != std::string::npos;
        labels.push_back(fraction ? fmt::format("{}", argument.number.to_double()) : entry->first);
        is_number.push_back(argument.is_number());
      }
    }
  }
}

}  // namespace sortal::decide
