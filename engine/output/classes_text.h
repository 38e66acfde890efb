// What the summary and the report both say of the classes.
#pragma once

#include <string>

#include "engine/fit/fit.h"
#include "engine/model/marks.h"
#include "engine/model/odd_classes.h"

namespace sortal {

inline constexpr const char* kMarksHeading = "What marks it out (and the same figure for all rows)";

inline constexpr const char* kDescribedCaution =
    "Described figures are those of the labelled rows, so errors of classification draw them together.";

// Whether a column is described, and neither a covariate nor an outcome.
bool has_only_described(const Model& model);

// Such as "desk=yes 95% (48%)" or "desk=yes 95% (48%; class 3: 2%)", with the whole table's figure in brackets.
std::string mark_text(const Mark& mark);

// What the classes are made of, or why there is only one. Empty if there are several, and each is one part.
std::string makeup_sentence(const FitResult& result, const ClassesBySize& classes);

// How many rows are labelled with the odd classes.
double odd_rows(const FitResult& result, const ClassesBySize& classes);
// Such as "7 odd rows fit none of the main classes." There must be an odd class.
std::string odd_rows_sentence(const FitResult& result, const ClassesBySize& classes);

}  // namespace sortal
