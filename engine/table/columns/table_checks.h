// Finds rows that are not data, and names the place of a cell at fault.
#pragma once

#include <string>
#include <vector>

#include "engine/table/columns/column_profile.h"
#include "engine/table/columns/column_request.h"
#include "engine/table/columns/column_typing.h"

namespace sortal {

// "PLACE: TEXT in column NAME", for the first cell that counts and is bad. Empty if these pieces have none.
std::string name_first_cell(const Staging& staging, const std::vector<Piece>& pieces, size_t column,
                            const std::string& name, const Refusal& refusal);
// Of the number of this size, which was written like 3,016.
Refusal refusal_of_grouped(double least, NumberStyle style);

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
  // Throws if a number like 3,016 stands among numbers like 3.141, where it may have the other decimal mark.
  void refuse_mixed_marks() const;
  // Names the columns whose greatest number is a 99 or 999 that recurs far above the rest. Empty if there is none.
  std::string note_on_high_codes() const;
  [[noreturn]] void refuse(size_t column, const Refusal& refusal) const;
};

}  // namespace sortal
