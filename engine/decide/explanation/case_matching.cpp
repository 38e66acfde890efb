#include "engine/decide/explanation/case_matching.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"

namespace sortal::decide {
namespace {

std::string listed(const std::vector<Term>& terms) {
  std::vector<std::string> texts;
  texts.reserve(terms.size());
  for (const Term& term : terms) texts.push_back(term.text());
  return join_some(texts);
}

// Backtracks over a list of demands: first each precondition, then each node fact.
class CaseMatcher {
 public:
  CaseMatcher(const Generalisation& general, const std::vector<Term>& plain, const std::vector<Term>& nodes)
      : general_(general), plain_(plain) {
    for (const Term& fact : nodes) {
      const auto kept = [&](const Term& node) { return node.is(fact.name, fact.arguments.size()); };
      if (std::any_of(general.nodes.begin(), general.nodes.end(), kept)) nodes_.push_back(fact);
    }
  }

  Substitution search(size_t max_steps) {
    struct Attempt {
      Substitution objects;
      size_t next = 0;
    };
    const size_t preconditions = general_.preconditions.size();
    std::vector<Attempt> path{{Substitution(general_.variables.size())}};
    size_t deepest = 0;
    for (size_t steps = 0; !path.empty(); steps += 1 + general_.variables.size()) {
      if (steps > max_steps) {
        throw Fault(fmt::format(
            "matching these facts passed the limit of {} steps. Leave out the objects that play no part, or raise {}.",
            max_steps, spelled("max-steps")));
      }
      const size_t demand = path.size() - 1;
      deepest = std::max(deepest, demand);
      Substitution objects = path.back().objects;
      const size_t candidate = path.back().next++;
      if (demand == preconditions + nodes_.size()) {
        if (complete(objects)) return objects;
        path.pop_back();
      } else if (candidate == (demand < preconditions ? plain_ : general_.nodes).size()) {
        path.pop_back();
      } else if (demand < preconditions ? match(general_.preconditions[demand], plain_[candidate], objects)
                                        : match(general_.nodes[candidate], nodes_[demand - preconditions], objects)) {
        path.push_back({std::move(objects)});
      }
    }
    refuse(deepest);
  }

 private:
  bool complete(Substitution& objects) const {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (!objects[i]) objects[i] = general_.objects[i];
    }
    std::set<std::string> names;
    return std::all_of(general_.nodes.begin(), general_.nodes.end(),
                       [&](const Term& node) { return names.insert(substitute(node, objects).text()).second; });
  }

  [[noreturn]] void refuse(size_t demand) const {
    const size_t preconditions = general_.preconditions.size();
    if (demand < preconditions) {
      throw Fault(fmt::format("the precondition {} is not met. Give facts that match {}.",
                              general_.preconditions[demand].text(), listed(general_.preconditions)));
    }
    if (demand == preconditions + nodes_.size()) {
      throw Fault(fmt::format("one object plays two parts in {}. Name one for each.", listed(general_.preconditions)));
    }
    throw Fault(fmt::format("{} is not about an object of this case, which are those in {}. Check its arguments.",
                            nodes_[demand - preconditions].text(), listed(plain_.empty() ? general_.nodes : plain_)));
  }

  const Generalisation& general_;
  const std::vector<Term>& plain_;
  std::vector<Term> nodes_;
};

}  // namespace

Substitution match_case(const Generalisation& general, const std::vector<Term>& plain, const std::vector<Term>& nodes,
                        size_t max_steps) {
  return CaseMatcher(general, plain, nodes).search(max_steps);
}

}  // namespace sortal::decide
