#include "engine/batch/state_bytes.h"

#include "engine/table/agreement.h"

namespace sortal {
namespace {

// Writing and reading walk the state with one function. Its bindings name every member, so that it stops compiling when
// a member is added and not saved. Plain structs, such as the position, go whole.
template <class State, class Visit>
void visit_state(State& state, Visit&& visit) {
  const auto visit_classification = [&](auto& classification) {
    auto& [statistics, labels, entropy, fit, roles, nats] = classification;
    visit(statistics, labels, entropy, fit, roles, nats);
  };
  auto& [position, population, trace, moves] = state;
  auto& [best, others, restarts] = population;
  visit(position, trace, restarts);
  visit_classification(best);
  for (auto& other : visit.list(others)) visit_classification(other);
  for (auto& [move, tries, wins] : visit.list(moves)) visit(move, tries, wins);
}

struct StateWriter : MessageWriter {
  void operator()(const auto&... members) { (write(members), ...); }
  void write(const auto& member) { put(member); }
  void write(const Statistics& statistics) { put(std::pair(statistics.slots(), statistics.values())); }
  const auto& list(const auto& items) {
    put(items.size());
    return items;
  }
};

struct StateReader : MessageReader {
  void operator()(auto&... members) { (read(members), ...); }
  template <class Member>
  void read(Member& member) {
    member = get<Member>();
  }
  void read(Statistics& statistics) {
    statistics = Statistics(0, get<size_t>());
    statistics.append(get<std::vector<double>>());
  }
  auto& list(auto& items) {
    items.resize(get<size_t>());
    return items;
  }
};

}  // namespace

std::string state_to_bytes(const SearchState& state) {
  StateWriter writer;
  visit_state(state, writer);
  return writer.take();
}

SearchState state_from_bytes(std::string_view bytes) {
  SearchState state;
  visit_state(state, StateReader{MessageReader(bytes)});
  return state;
}

}  // namespace sortal
