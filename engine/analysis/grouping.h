// Classes joined into groups. `groups` has a group for each class, numbered from 0 with none left out.
#pragma once

#include <span>
#include <vector>

#include "engine/model/model.h"

namespace sortal {

// The same groups, numbered by mass as classes are, largest first.
std::vector<Label> groups_by_mass(const Statistics& classes, std::span<const Label> groups);

// The classes of each group.
std::vector<std::vector<Label>> group_members(std::span<const Label> groups);

// The model whose classes are the groups, and whose parts are as they were.
Model group_classes(const Model& model, std::span<const Label> groups);

}  // namespace sortal
