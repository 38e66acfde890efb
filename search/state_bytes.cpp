#include "search/state_bytes.h"
#include "kernels/base/message_bytes.h"
#include "kernels/families.h"

namespace sortal {
namespace {

// Writing and reading walk the state with one function. Its bindings name every member, so that it stops compiling when
// a member is added and not saved. Plain structs, such as the position, go whole.
template <class State, class Visit>
void visit_state(State& state, Visit&& visit) {
  const auto visit_classification = [&](auto& classification) {
    auto& [structure, statistics, labels, entropy, fit, nats] = classification;
    visit(structure, statistics, labels, entropy, fit, nats);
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
  void write(const Statistics& statistics) {
    put(std::pair(statistics.slots(), statistics.values()));
    for (size_t k = 0; k < statistics.classes(); ++k) {
      put(statistics.of(k).listed_items().size());
      for (const ItemSum one : statistics.of(k).listed_items()) put(std::pair(one.item, one.sum));
    }
  }
  void write(const Structure& structure) {
    put(structure.components().size());
    for (const ComponentPtr& component : structure.components())
      put(std::pair(std::string(component->family()), component->save()));
    put(structure.roles);
  }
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
    for (size_t k = 0; k < statistics.classes(); ++k) {
      std::vector<ItemSum> items;
      for (const auto& [item, sum] : get<std::vector<std::pair<uint32_t, double>>>()) items.push_back({item, sum});
      if (schema->sparse() != nullptr)
        statistics.set_items(k, std::make_shared<std::vector<ItemSum>>(std::move(items)));
    }
  }
  void read(Structure& structure) {
    std::vector<ComponentPtr> components;
    for (const auto& [family, lists] :
         get<std::vector<std::pair<std::string, std::vector<std::pair<std::string, std::vector<double>>>>>>())
      components.push_back(find_family(family).load(*schema, {lists.begin(), lists.end()}));
    // All classifications of one state have one layout.
    structure =
        first == nullptr ? Structure(schema, std::move(components)) : first->with_parameters(std::move(components));
    structure.roles = get<Roles>();
    if (first == nullptr) first = &structure;
  }
  auto& list(auto& items) {
    items.resize(get<size_t>());
    return items;
  }

  std::shared_ptr<const Schema> schema;
  const Structure* first = nullptr;
};

}  // namespace

std::string state_to_bytes(const SearchState& state) {
  StateWriter writer;
  visit_state(state, writer);
  return writer.take();
}

SearchState state_from_bytes(std::string_view bytes, const std::shared_ptr<const Schema>& schema) {
  SearchState state;
  visit_state(state, StateReader{MessageReader(bytes), schema});
  return state;
}

std::string classification_to_bytes(const Classification& classification, const Structure& like) {
  const auto& [structure, statistics, labels, entropy, fit, nats] = classification;
  StateWriter writer;
  writer(statistics, labels, entropy, fit, nats, structure.roles);
  for (size_t i = 0; i < structure.components().size(); ++i) {
    const bool changed = structure.components()[i] != like.components()[i];
    writer(changed, changed ? structure.components()[i]->save() : Record());
  }
  return writer.take();
}

Classification classification_from_bytes(std::string_view bytes, const Structure& like) {
  Classification found;
  Roles roles;
  StateReader reader{MessageReader(bytes), like.shared_schema()};
  reader(found.statistics, found.labels, found.entropy, found.fit, found.nats, roles);
  if (found.classes() == 0) return found;
  std::vector<ComponentPtr> components = like.components();
  for (ComponentPtr& component : components) {
    const bool changed = reader.get<bool>();
    const auto lists = reader.get<std::vector<std::pair<std::string, std::vector<double>>>>();
    if (changed) component = find_family(component->family()).load(like.schema(), {lists.begin(), lists.end()});
  }
  found.structure = like.with_parameters(std::move(components)).with_roles(std::move(roles));
  return found;
}

}  // namespace sortal
