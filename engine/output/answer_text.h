// The answer to one question, for people or as JSON.
#pragma once

#include <string>

#include "engine/predict/question.h"

namespace sortal {

std::string answer_text(const Model& model, const ColumnInfo& column, const RowBelief& belief, const Answer& answer);
std::string answer_json(const Model& model, const ColumnInfo& column, const RowBelief& belief, const Answer& answer);

}  // namespace sortal
