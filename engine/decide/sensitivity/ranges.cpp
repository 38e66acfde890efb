#include "engine/decide/sensitivity/ranges.h"

#include <cmath>

#include "engine/decide/diagram/strategy.h"
#include "kernels/base/parallel.h"

namespace sortal::decide {
namespace {

// Each policy's value is a straight line in one number, so the optimum is convex and made of such lines. An end of the
// range is found from outside: take the policy that is best there, move to where its line crosses ours, and repeat
// until none is better. Each step meets another line, so the result is exact.
class RangeFinder {
 public:
  RangeFinder(const Diagram& diagram, const Solution& solution, const std::vector<DecisionPolicy>& policies)
      : diagram_(diagram),
        policies_(policies),
        used_(solution.used),
        ours_(diagram, solution),
        value_(ours_.value(diagram)),
        rounding_(rounding_of(diagram)) {}

  void fill(Range& range) const {
    const Parameter& parameter = range.parameter;
    if (!used_[parameter.node]) return;
    Diagram varied = diagram_;
    if (parameter.is_probability()) {
      const double far = parameter.number < 0.5 ? 1 : 0;
      varied.nodes[parameter.node].table = parameter.table_at(diagram_, far);
      const double slope = (ours_.value(varied) - value_) / (far - parameter.number);
      range.low = close_in(varied, parameter, slope, 0, std::nullopt);
      range.high = close_in(varied, parameter, slope, 1, std::nullopt);
    } else {
      const double slope = ours_.mean(diagram_, {indicator(parameter, 1)});
      range.low = utility_end(varied, parameter, slope, -1);
      range.high = utility_end(varied, parameter, slope, 1);
    }
  }

 private:
  Factor indicator(const Parameter& parameter, double height) const {
    const Factor& table = diagram_.nodes[parameter.node].table;
    std::vector<double> cells(table.size());
    cells[parameter.rows[0]] = height;
    return {table.axes(), std::move(cells)};
  }

  // Far enough out, the best policy is one that seeks or shuns this cell and minds nothing else.
  std::optional<RangeEnd> utility_end(Diagram& varied, const Parameter& parameter, double slope, double side) const {
    constexpr double kHeight = 1e4;  // So that the solver's tie stands for a negligible probability.
    Diagram single_minded = diagram_;
    for (Node& node : single_minded.nodes) {
      if (node.is_utility()) node.table = Factor(node.table.axes(), std::vector<double>(node.table.size()));
    }
    single_minded.nodes[parameter.node].table = indicator(parameter, side * kHeight);
    const Solution extreme = solve(single_minded);
    const double steeper = extreme.expected_utility / kHeight - side * slope;
    if (steeper < 1e-12) return std::nullopt;
    Strategy rival(diagram_, extreme);
    const double crossing = parameter.number + side * loss_of(rival) / steeper;
    return close_in(varied, parameter, slope, crossing, std::move(rival));
  }

  double loss_of(const Strategy& rival) const { return std::max(value_ - rival.value(diagram_), 0.0); }

  // `rival`, if there is one, ties with our policy at the start.
  std::optional<RangeEnd> close_in(Diagram& varied, const Parameter& parameter, double slope, double at,
                                   std::optional<Strategy> rival) const {
    const auto ours_at = [&] { return value_ + slope * (at - parameter.number); };
    for (double before = HUGE_VAL; std::abs(at - parameter.number) < std::abs(before - parameter.number);) {
      varied.nodes[parameter.node].table = parameter.table_at(diagram_, at);
      const Solution best = solve(varied);
      const double gain = best.expected_utility - ours_at();
      if (gain <= rounding_ + 1e-13 * std::abs(at)) break;
      const double loss = loss_of(rival.emplace(varied, best));
      before = std::exchange(at, parameter.number + (at - parameter.number) * loss / (loss + gain));
    }
    if (!rival) return std::nullopt;
    return RangeEnd{at, ours_at(), first_change(*rival)};
  }

  std::optional<RangeEnd::Change> first_change(const Strategy& rival) const {
    for (size_t position = 0; position < policies_.size(); ++position) {
      const DecisionPolicy& policy = policies_[position];
      if (policy.listing == DecisionPolicy::Listing::kNone) break;
      const Factor& choices = rival.choices()[position];
      for (size_t index = 0; index < policy.situations.size(); ++index) {
        const Situation& situation = policy.situations[index];
        const double* row = choices.cells();
        for (size_t i = 0; i < situation.given.size(); ++i) row += situation.given[i] * choices.axes()[i].stride;
        if (situation.probability == 0 || row[situation.choice] == 1) continue;
        return RangeEnd::Change{position, index, best_option({row, situation.option_values.size()})};
      }
    }
    return std::nullopt;
  }

  const Diagram& diagram_;
  const std::vector<DecisionPolicy>& policies_;
  const std::vector<bool>& used_;
  Strategy ours_;
  double value_;
  double rounding_;
};

}  // namespace

std::vector<Range> find_ranges(const Diagram& diagram, const Solution& solution,
                               const std::vector<DecisionPolicy>& policies, const std::vector<Parameter>& parameters,
                               int threads) {
  const RangeFinder finder(diagram, solution, policies);
  std::vector<Range> ranges(parameters.size());
  parallel_for(ranges.size(), threads, [&](size_t index, int) {
    ranges[index].parameter = parameters[index];
    finder.fill(ranges[index]);
  });
  return ranges;
}

}  // namespace sortal::decide
