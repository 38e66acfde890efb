// A fit's dependencies, as people and summary.json are told of them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

// Two columns that depend on each other within some of the classes.
struct ModelledLink {
  const ColumnInfo* first = nullptr;
  const ColumnInfo* second = nullptr;
  std::vector<Label> classes;
};

// Those in the most classes first.
std::vector<ModelledLink> modelled_links(const Model& model);

// The shaping column with this number in the schema.
const ColumnInfo& shaping_column(const Model& model, size_t number);

// A sentence on each kind of dependency that the model has.
std::vector<std::string> dependency_sentences(const Model& model);

// Lines for the summary, with the pairs that are left if they are beyond chance.
std::string dependencies_text(const FitResult& result);
nlohmann::ordered_json dependencies_summary(const FitResult& result);

}  // namespace sortal
