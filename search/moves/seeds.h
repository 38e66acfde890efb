// Ways to start new classes.
#pragma once

#include "kernels/base/random.h"
#include "search/problem.h"

namespace sortal {

// Roles under which to look for new classes. Columns in the background get their best code that has a shape of its
// own, since choosing roles before the classes have formed would leave nothing to form them from.
Roles open_roles(const Problem& problem, const Classification& classification);

// `ways` classes that share out `parent`, each leaning towards one row that `draw_row` picks.
Statistics lean_towards_rows(const Problem& problem, OneClass parent, size_t ways,
                             const std::function<size_t()>& draw_row);

// The share of the way that they lean.
double lean_of(const Problem& problem);

// Each of these divides all the rows of a problem with fixed roles, whose statistics are `parent`, into up to
// `ways` classes with whole memberships.
Classification seed_by_rows(const Problem& problem, OneClass parent, size_t ways, Random random);
Classification seed_by_column(const Problem& problem, std::span<const double> parent, size_t ways, Random random);
Classification seed_at_random(const Problem& problem, size_t ways, Random random);

// A row, drawn without favouring rows that belong here only in part.
size_t draw_row(const Problem& problem, Random& random);

}  // namespace sortal
