// Tables and options, as R/arguments.R prepares them.
#pragma once

#include <sortal/sortal.h>

#include "unwinding.h"

namespace sortal::r {

std::vector<std::string> texts_of(SEXP strings);

struct Request {
  // `table` is paths or a named list of columns, whose numbers are borrowed. `named_options` is a list of texts.
  Request(SEXP table, SEXP named_options);

  Input input;
  FitOptions options;
};

}  // namespace sortal::r
