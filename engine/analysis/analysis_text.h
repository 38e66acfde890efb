// The results of the analyses, for people.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/analysis/bootstrap.h"
#include "engine/analysis/criteria.h"
#include "engine/analysis/hierarchy.h"
#include "engine/analysis/merge_tree.h"

namespace sortal {

std::string tree_text(const Model& model, const MergeTree& tree);
// Each group with its share, its classes and what marks it out.
std::string groups_text(const Model& model, std::span<const Label> groups);
std::string hierarchy_text(const Model& model, const std::vector<HierarchyLevel>& levels);
std::string criteria_text(const std::vector<CriteriaRow>& rows);
std::string bootstrap_text(const Model& model, const BootstrapResult& result);

}  // namespace sortal
