// The terms of the columns that are coded by class, sorted by family.
#pragma once

#include <vector>

#include "kernels/roles.h"

namespace sortal {

struct TermsInUse {
  TermsInUse(const Schema& schema, const Roles& roles) {
    categorical.reserve(roles.size());
    for (const uint32_t number : terms_in_use(schema, roles)) {
      const Term& term = schema.terms()[number];
      if (term.family == Family::kCategorical) {
        categorical.push_back(term.feature);
      } else {
        real.push_back(term);
      }
    }
  }

  std::vector<uint32_t> categorical;  // Features.
  std::vector<Term> real;
};

}  // namespace sortal
