// The results of the analyses, for programs. docs/analysis.md and docs/latent-classes.md describe them.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "engine/analysis/bootstrap.h"
#include "engine/analysis/criteria.h"
#include "engine/analysis/hierarchy.h"
#include "engine/analysis/merge_tree.h"

namespace sortal {

nlohmann::ordered_json tree_json(const Model& model, const MergeTree& tree);
nlohmann::ordered_json groups_json(const Model& model, std::span<const Label> groups);
nlohmann::ordered_json hierarchy_json(const Model& model, const std::vector<HierarchyLevel>& levels);
nlohmann::ordered_json criteria_json(const std::vector<CriteriaRow>& rows);
nlohmann::ordered_json bootstrap_json(const Model& model, const BootstrapResult& result);

std::string criteria_csv(const std::vector<CriteriaRow>& rows);
std::string bootstrap_csv(const Model& model, const BootstrapResult& result);

}  // namespace sortal
