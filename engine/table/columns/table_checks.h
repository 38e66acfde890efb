// Finds rows that are not data, and names the place of a cell at fault.
#pragma once

#include <vector>

#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/columns/column_typing.h"

namespace sortal {

// Every process has the same requests and profiles, so all make the same collective calls and throw the same error.
struct TableChecks {
  const Staging& staging;
  const std::vector<Piece>& pieces;
  const std::vector<ColumnRequest>& requests;
  const std::vector<ColumnProfile>& profiles;
  Collective& collective;

  // Throws if the names of the columns are among their values: the header is data, or comes again.
  void refuse_header_in_data() const;
  // Throws if the last row is called a total, or holds the sums of the others.
  void refuse_totals_row() const;
  [[noreturn]] void refuse(size_t column, const Refusal& refusal) const;
};

}  // namespace sortal
