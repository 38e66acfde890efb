// What processes that share one table must be able to do together. Every process makes the same calls in one order.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace sortal {

// This class is the case of one process. MPI overrides it.
class Collective {
 public:
  virtual ~Collective() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  // Replaces each value by its sum over the processes.
  virtual void sum(std::span<double> /*values*/) {}
  // The bytes of every process, in the order of their ranks.
  virtual std::vector<std::string> all_gather(std::string bytes) {
    std::vector<std::string> parts;
    parts.push_back(std::move(bytes));
    return parts;
  }

  // The items of every process, joined in the order of their ranks.
  template <class Item>
  std::vector<Item> concatenate(std::vector<Item> items) {
    static_assert(std::is_trivially_copyable_v<Item>);
    if (size() == 1) return items;
    std::vector<Item> joined;
    for (const std::string& part :
         all_gather({reinterpret_cast<const char*>(items.data()), sizeof(Item) * items.size()})) {
      if (part.empty()) continue;
      joined.resize(joined.size() + part.size() / sizeof(Item));
      std::memcpy(&*(joined.end() - part.size() / sizeof(Item)), part.data(), part.size());
    }
    return joined;
  }
};

}  // namespace sortal
