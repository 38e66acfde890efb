#include "engine/output/answer_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "engine/output/summary_json.h"
#include "engine/output/wording.h"

namespace sortal {
namespace {

std::string values_text(const ColumnInfo& column, const std::vector<double>& probabilities) {
  constexpr size_t kValuesShown = 20;
  std::vector<size_t> order(probabilities.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return probabilities[a] > probabilities[b]; });
  order.resize(std::min(order.size(), kValuesShown));
  std::string text;
  double rest = 1;
  for (const size_t code : order) {
    text += fmt::format("{:>8}  {}\n", percent(probabilities[code], 1), printable(column.values[code], 100));
    rest -= probabilities[code];
  }
  if (order.size() == probabilities.size()) return text;
  return text +
         fmt::format("{:>8}  {}\n", percent(rest, 1), counted(probabilities.size() - order.size(), "other value"));
}

std::string numbers_text(const Answer& answer) {
  const std::vector<double>& at = answer.quantiles;
  const double width = at[4] - at[0];
  const int digits = width > 0 ? static_cast<int>(std::log10(std::max(std::abs(answer.mean) / width, 1.0))) + 5 : 10;
  return fmt::format("  mean {:.{}g}, median {}\n  50% between {} and {}\n  90% between {} and {}\n", answer.mean,
                     digits, at[2], at[1], at[3], at[0], at[4]);
}

std::string belief_text(const Model& model, const RowBelief& belief) {
  constexpr size_t kLikeliestShown = 5;
  constexpr double kLeastShown = 0.005;
  std::vector<Membership> members(belief.members.begin(), belief.members.end());
  std::stable_sort(members.begin(), members.end(), [](const auto& a, const auto& b) { return a.share > b.share; });
  std::string text = "Likeliest classes:";
  for (size_t i = 0; i < std::min(members.size(), kLikeliestShown) && (i == 0 || members[i].share >= kLeastShown);
       ++i) {
    text += fmt::format("{} {} ({})", i == 0 ? "" : ",", printable(model.class_name(members[i].label)),
                        percent(members[i].share));
  }
  return text + "\n";
}

}  // namespace

std::string answer_text(const Model& model, const ColumnInfo& column, const RowBelief& belief, const Answer& answer) {
  return fmt::format("{}\n{}{}", printable(column.name, 100),
                     answer.probabilities.empty() ? numbers_text(answer) : values_text(column, answer.probabilities),
                     belief_text(model, belief));
}

std::string answer_json(const Model& model, const ColumnInfo& column, const RowBelief& belief, const Answer& answer) {
  // Keys are appended, because looking each one up first would take time that grows as their number squared.
  nlohmann::ordered_json::object_t probabilities;
  for (size_t code = 0; code < answer.probabilities.size(); ++code) {
    probabilities.emplace_back(column.values[code], answer.probabilities[code]);
  }
  nlohmann::ordered_json::object_t memberships;
  for (size_t k = 0; k < model.classes(); ++k)
    memberships.emplace_back(model.class_name(k), std::exp(belief.log_shares[k]));

  nlohmann::ordered_json json;
  json["column"] = column.name;
  if (probabilities.empty()) {
    json["mean"] = answer.mean;
    for (size_t i = 0; i < answer.quantiles.size(); ++i) json[quantile_name(kAnswerQuantiles[i])] = answer.quantiles[i];
  } else {
    json["answer"] = column.values[answer.most_probable()];
    json["probabilities"] = std::move(probabilities);
  }
  json["memberships"] = std::move(memberships);
  return json_text(json);
}

}  // namespace sortal
