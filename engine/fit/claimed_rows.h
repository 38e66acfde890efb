// Where the number of classes is given, each must hold a row. In a mixture, a class may be the likeliest for none.
#pragma once

#include "search/search.h"

namespace sortal {

// Gives each such class the row that suits it best, and then sets `found.labels`. A class with under half that row's
// weight also takes it into its statistics. If there is none such, the mixture and its length stay as they were.
void claim_rows_for_empty_classes(const Shards& rows, Message message, SearchResult& found);

}  // namespace sortal
