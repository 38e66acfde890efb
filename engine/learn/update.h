// Bringing a saved model up to date when rows have been added to its table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/fit/fit.h"

namespace sortal {

struct UpdateResult {
  struct Change {
    uint32_t row = 0;
    Label before = 0;  // In the saved model.
  };

  FitResult fit;  // A class that carries on from the saved model has its number there as its name.
  // How many of the first rows are the saved model's table. Absent if that table is not at the start.
  std::optional<size_t> earlier_rows;
  // The rows whose class is not the one that the saved model gives them: of the earlier rows, or else of all.
  std::vector<Change> changes;
  std::vector<Label> retired;  // The saved model's classes that none carries on.
  std::vector<Label> born;     // The new model's classes that carry on none.
};

// `data` holds all rows, old and new, and was read with options_like(). The search starts from the saved classes.
UpdateResult update_model(const Model& saved, const Dataset& data, SearchOptions options,
                          const SearchHooks& hooks = {});

// Throws UsageError for a model that cannot be updated, so that a caller can ask before it reads the rows.
void check_updatable(const Model& saved);

}  // namespace sortal
