// Influence diagrams in BIFXML, the format of pyAgrum.
#pragma once

#include <string>

#include "engine/decide/diagram/diagram.h"

namespace sortal::decide {

struct LoadedDiagram {
  Diagram diagram;
  size_t implied_arcs = 0;  // Arcs into decisions that were not drawn, but follow from forgetting nothing.
};

bool looks_like_xml(const Source& source);

// The text is parsed in place, and used up.
LoadedDiagram read_bifxml(Source source, size_t max_cells, int threads);

// Draws every arc that memory implies, since other solvers assume none. Where that would give a decision more than
// a million situations, it draws only those that can affect the decision, which leads to the same optimum.
std::string write_bifxml(const Diagram& diagram);

}  // namespace sortal::decide
