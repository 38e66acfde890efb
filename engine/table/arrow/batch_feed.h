// Arrow record batches, from a stream or from files, as a source of rows.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/table/arrow/arrow_abi.h"

namespace sortal {

struct ArrowBatch {
  Owned<ArrowArray> cells;
  Owned<ArrowSchema> own_schema;  // Unset if the types are the table's. Files may store one column in different ways.
};

// Failures throw InputError.
class BatchFeed {
 public:
  virtual ~BatchFeed() = default;

  virtual void get_schema(ArrowSchema& schema) = 0;
  // Returns false at the end.
  virtual bool next(ArrowBatch& batch) = 0;
};

// Whether pandas gives this name to a level of an index that has none.
inline bool is_unnamed_index(std::string_view name) {
  return name.starts_with("__index_level_") && name.ends_with("__");
}

// Turns the names in a schema into those of the table: trimmed, in one Unicode form, and distinct.
void clean_column_names(std::vector<std::string>& names, std::vector<std::string>& notes);

class RowSource;
std::unique_ptr<RowSource> open_batches(std::unique_ptr<BatchFeed> feed);

}  // namespace sortal
