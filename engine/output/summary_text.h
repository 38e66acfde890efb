// The summary for people. It stays about one screen long, however many classes and columns there are.
#pragma once

#include <string>

#include "engine/fit/fit.h"

namespace sortal {

std::string summary_text(const Dataset& data, const FitResult& result);

// Why the search stopped.
std::string stop_sentence(const FitResult& result);
// How many restarts reached the best, and a space; or nothing if there were none.
std::string restarts_sentence(const SearchResult& search);

// Such as "10^412 to 1" or "3.5 to 1", for a message that is shorter by these nats, which must not be negative.
std::string odds_text(double nats);

}  // namespace sortal
