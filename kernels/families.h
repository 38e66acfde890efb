// The families of distributions that a search may use. Each makes components, and says when one is worth a trial.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kernels/length.h"
#include "kernels/rows/members.h"

namespace sortal {

enum class DependencyKind : uint8_t { kNone, kTree, kMaxent };

// What the user allows.
struct Choices {
  bool paper_prior = false;                             // Equation 10 for every categorical column.
  bool covariance = true;                               // Among real columns, where it shortens the message.
  DependencyKind dependencies = DependencyKind::kNone;  // Among categorical columns.
  std::vector<uint32_t> counts_of = {};                 // Columns that are counts out of each row's total.
};

// Classes of some rows, from which families judge what is worth a trial.
struct Evidence {
  const Shards& rows;  // One block, in one process.
  const Choices& choices;
  const Structure& structure;
  const Statistics& statistics;
  const CodeLengths& lengths;
  double entropy;  // The mean, for a row. It is high where classes overlap.

  // The rows of each class. The first call takes a pass over the rows.
  std::function<const std::vector<std::vector<Member>>&()> members;
  std::function<void(double)> add_work;
};

struct Proposal {
  const char* name;  // For the tally of moves.
  Structure structure;
  // Whether it changes what makes rows alike, so that far fewer classes or quite other ones may be best under it.
  bool reshapes = false;
};

struct Family {
  std::string name;
  // From what Component::save() gave. Throws InputError.
  std::function<ComponentPtr(const Schema&, const Record&)> load;
  // The search tries each proposal, and keeps those that shorten the message.
  std::function<std::vector<Proposal>(const Evidence&)> propose = {};
  // A component, or null, for every structure of these rows to start with. Every process calls it with its share.
  std::function<ComponentPtr(const Shards&, const Choices&)> first = {};
  bool late = false;  // Asked only once the search has nothing else left to try.
};

// In the order in which they are asked.
const std::vector<Family>& families();

// Not safe to call while a search runs.
void add_family(Family family);

// Throws InputError for an unknown name.
const Family& find_family(std::string_view name);

// The paper's code for categories, and normal and Poisson codes under vague priors.
Structure basic_structure(std::shared_ptr<const Schema> schema);

// The same with bins: all the codes that need no sums of their own and no learnt prior.
Structure paper_structure(std::shared_ptr<const Schema> schema);

// What a search of these rows starts with. Throws UsageError if the choices cannot be met.
Structure first_structure(const Shards& rows, const Choices& choices);

}  // namespace sortal
