// The rows that deserve a closer look, picked from what the labelling pass says of each.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/table/dataset.h"
#include "kernels/mixture.h"
#include "kernels/rows/shards.h"

namespace sortal {

// Those whose labels are least probable, and those that fit the classes worst. A small table is here whole.
struct NotableRows {
  struct Row {
    uint64_t number = 0;  // Global, from 0.
    float probability = 0;
    Label label = 0;
  };

  std::vector<Row> rows;                   // By rising number.
  std::vector<std::string> ids;            // Empty without an ID column.
  std::shared_ptr<const Table> cells;      // One block.
  std::shared_ptr<const Table> described;  // The same rows, if there are covariates.
};

// `pass` holds the results of label_rows() under the structure, and its fits are spoilt. Every process gets the same
// rows.
NotableRows pick_notable_rows(const Dataset& data, const Shards& rows, const Structure& structure,
                              const RowResults& pass);

}  // namespace sortal
