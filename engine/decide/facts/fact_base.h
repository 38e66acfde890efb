// Ground facts with their arguments numbered, which is compact enough for millions of them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/decide/source.h"

namespace sortal::decide {

struct Relation {
  std::string name;
  size_t arity = 0;
  std::vector<uint32_t> arguments;  // [fact][argument]

  size_t size() const { return arity == 0 ? 0 : arguments.size() / arity; }
  std::span<const uint32_t> fact(size_t index) const { return {&arguments[index * arity], arity}; }
};

struct FactBase {
  explicit FactBase(const std::vector<Source>& sources);

  std::vector<Relation> relations;  // In the order first met.
  // For each constant:
  std::vector<std::string> labels;
  std::vector<bool> is_number;
};

}  // namespace sortal::decide
