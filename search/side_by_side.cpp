#include "search/side_by_side.h"

#include <algorithm>
#include <numeric>

#include "kernels/base/message_bytes.h"
#include "search/state_bytes.h"

namespace sortal {
namespace {

// Each attempt goes to the process that has least so far. The largest should come first.
std::vector<int> deal_attempts(std::span<const double> sizes, int processes) {
  std::vector<double> loads(processes);
  std::vector<int> owners;
  for (const double size : sizes) {
    const auto least = std::min_element(loads.begin(), loads.end());
    *least += size;
    owners.push_back(static_cast<int>(least - loads.begin()));
  }
  return owners;
}

void exchange_attempts(const Problem& problem, std::span<const int> owners, std::vector<Classification>& found,
                       std::vector<std::string>& readings) {
  Collective& processes = *problem.shared->processes;
  MessageWriter writer;
  for (size_t number = 0; number < found.size(); ++number) {
    if (owners[number] == processes.rank())
      writer.put(std::pair(classification_to_bytes(found[number], problem.structure), readings[number]));
  }
  const std::vector<std::string> messages = processes.all_gather(writer.take());
  std::vector<MessageReader> readers(messages.begin(), messages.end());
  for (size_t number = 0; number < found.size(); ++number) {
    if (owners[number] == processes.rank()) continue;
    found[number] = classification_from_bytes(readers[owners[number]].get<std::string>(), problem.structure);
    readings[number] = readers[owners[number]].get<std::string>();
  }
}

}  // namespace

std::vector<Classification> side_by_side(const Problem& problem, std::span<const double> sizes,
                                         const Attempt& attempt) {
  // Few attempts use all of their share, so each may have more than that.
  constexpr double kShares = 2;
  const double left = std::max(problem.most_work - problem.meter->work(), 0.0);
  const double all = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const bool shared = problem.is_shared() && sizes.size() > 1;
  const std::vector<int> owners = deal_attempts(sizes, shared ? problem.shared->processes->size() : 1);
  std::vector<Classification> found(sizes.size());
  std::vector<std::string> readings(sizes.size());
  parallel_for(sizes.size(), problem.workers.count, [&](size_t number, int /*worker*/) {
    if (shared && owners[number] != problem.shared->processes->rank()) return;
    // All processes make a lone attempt together, and so must agree on when it stops.
    Meter meter(*problem.meter, problem.is_shared() && !shared);
    Problem own = problem;
    own.meter = &meter;
    own.shared = sizes.size() == 1 ? problem.shared : nullptr;
    own.most_work = std::isinf(left) ? left : left * std::min(kShares * sizes[number] / all, 1.0);
    found[number] = attempt(own, number);
    readings[number] = meter.reading();
  });
  if (shared) exchange_attempts(problem, owners, found, readings);
  for (const std::string& reading : readings) problem.meter->add_reading(reading);
  return found;
}

std::vector<Classification> side_by_side(const Problem& problem, size_t count, const Attempt& attempt) {
  return side_by_side(problem, std::vector<double>(count, 1), attempt);
}

}  // namespace sortal
