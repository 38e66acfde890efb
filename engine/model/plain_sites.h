// The model of an alignment with a plain column for each site, for whatever answers or writes cell by cell.
#pragma once

#include "engine/model/model.h"

namespace sortal {

// It gives every row the same probabilities. Its memory grows with the parts times the sites.
Model with_plain_sites(const Model& model);

}  // namespace sortal
