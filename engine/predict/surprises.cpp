#include "engine/predict/surprises.h"

#include <algorithm>
#include <cmath>

namespace sortal {

std::vector<Surprise> find_surprises(const Predictor& predictor, const Block& block, const RowBelief& belief,
                                     size_t most) {
  std::vector<Surprise> worst;
  worst.reserve(std::min(most, predictor.columns().size()) + 1);
  // One far number can rule out a part that the rest of the row favours, so numbers are conditioned in every part.
  std::vector<Membership> all(predictor.joint().empty() ? 0 : belief.log_shares.size());
  for (size_t part = 0; part < all.size(); ++part) all[part].label = part;
  for (const ModelledColumn& column : predictor.columns()) {
    const double value = column.shapes() ? column.distribution->value(block, belief.row) : NAN;
    if (std::isnan(value)) continue;
    const double nats = predictor.given_row(
        column, block, belief.row, column.info->type == ColumnType::kCategorical ? belief.members : all,
        [&](const ColumnDistribution& own) {
          return own.surprise(block, belief.row, belief.log_shares, belief.members) - column.usual_nats;
        });
    if (worst.size() == most && (most == 0 || nats <= worst.back().nats)) continue;
    auto place = worst.end();
    while (place != worst.begin() && place[-1].nats < nats) --place;
    worst.insert(place, {column.info, value, nats});
    if (worst.size() > most) worst.pop_back();
  }
  return worst;
}

}  // namespace sortal
