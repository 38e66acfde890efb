// The check that a search may be resumed.
#pragma once

#include <catch2/catch.hpp>

#include "search/search.h"
#include "search/state_bytes.h"

namespace sortal::testing {

// From rounds spread over the search, each through the bytes of a checkpoint. Returns the unbroken search's result.
inline SearchResult check_resuming(const Shards& rows, const SearchOptions& options) {
  std::vector<std::string> states;
  SearchHooks saving;
  saving.checkpoint = [&](const SearchState& state) { states.push_back(state_to_bytes(state)); };
  SearchResult unbroken = search(rows, options, saving);
  REQUIRE(states.size() > 2);
  for (size_t fifth = 0; fifth <= 5; ++fifth) {
    const SearchState state = state_from_bytes(states[fifth * (states.size() - 1) / 5], rows.background().schema);
    CAPTURE(options.message.objective, options.classes, fifth, state.position.sample, state.position.round);
    SearchHooks resuming;
    resuming.resume = &state;
    const SearchResult resumed = search(rows, options, resuming);
    CHECK((resumed.statistics == unbroken.statistics));
    CHECK((resumed.labels == unbroken.labels));
    CHECK(resumed.length.total() == unbroken.length.total());
  }
  return unbroken;
}

}  // namespace sortal::testing
