#include "search/meter.h"

#include <algorithm>
#include <cmath>

namespace sortal {

double Meter::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Meter::tally(std::string_view move, uint64_t tries, uint64_t wins) {
  const std::lock_guard lock(mutex_);
  auto place = std::find_if(moves_.begin(), moves_.end(), [&](const MoveTally& known) { return known.move >= move; });
  if (place == moves_.end() || place->move != move) place = moves_.insert(place, {std::string(move)});
  place->tries += tries;
  place->wins += wins;
}

bool Meter::stopped() {
  if (reason_ != StopReason::kConverged) return true;
  if (stop_requested_ && std::this_thread::get_id() == owner_ && stop_requested_()) {
    reason_ = StopReason::kInterrupted;
  } else if (std::isfinite(time_limit_) && seconds() >= time_limit_) {
    reason_ = StopReason::kTimeLimit;
  }
  return reason_ != StopReason::kConverged;
}

WorkModel::WorkModel(const Structure& structure) {
  const Schema& schema = structure.schema();
  slots_ = static_cast<double>(schema.slots());
  features_ = static_cast<double>(schema.categorical().size() + schema.real().size());
  reals_ = static_cast<double>(schema.real().size());
  fit_ = 100 * reals_;
  for (const CategoricalFeature& feature : schema.categorical())
    groups_ += std::min(std::log2(feature.values + 0.1) / 4, 1.0);
  sums_ = 0.08 * features_ + 0.5 * groups_ + 0.7 * reals_;
  for (const Column& column : schema.columns())
    lone_parameters_ += column.scale ? 2 : schema.categorical()[column.categories].values - 1;
  parameters_ = lone_parameters_;
  for (size_t i = 0; i < structure.components().size(); ++i) {
    const Component& component = *structure.components()[i];
    const ComponentWork own = component.work();
    fit_ += own.fit;
    scoring_ += own.score;
    sums_ += own.sum;
    if (component.joint() && component.slots() > 0)
      parameters_ += std::max(
          component.parameters(structure.all_codes(i)) - 2 * static_cast<double>(component.codes().size()), 0.0);
  }
}

double WorkModel::score(size_t rows, size_t classes) const {
  const double vectors = std::ceil(static_cast<double>(classes) / 16);
  const double row = 5 + 0.05 * features_ + 0.3 * groups_ + vectors * (1 + 0.3 * groups_ + 0.5 * reals_);
  return tables(classes) + static_cast<double>(rows) * (row + scoring_ * static_cast<double>(classes));
}

double WorkModel::expect(size_t rows, size_t classes) const {
  const double chunks = std::ceil(static_cast<double>(classes) / 8);
  return score(rows, classes) + tables(classes) +
         static_cast<double>(rows) * (5 + chunks + std::sqrt(chunks) * (2 + sums_));
}

double WorkModel::doubt(size_t rows, size_t classes, double entropy) const {
  const double chunks = std::min(static_cast<double>(classes) / 4, 1 + 2 * entropy * (1 + entropy));
  const double usual = 2 * std::sqrt(std::ceil(static_cast<double>(classes) / 8));
  return static_cast<double>(rows) * std::max(chunks - usual, 0.0) * (2 + sums_);
}

}  // namespace sortal
