#include "search/meter.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/message_bytes.h"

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

std::string Meter::reading() const {
  MessageWriter writer;
  writer.put(std::pair(work_.load(), std::pair(impure_.load(), crowded_mass_.load())));
  writer.put(moves_.size());
  for (const MoveTally& tally : moves_) writer.put(std::pair(tally.move, std::pair(tally.tries, tally.wins)));
  return writer.take();
}

void Meter::add_reading(std::string_view reading) {
  MessageReader reader(reading);
  work_ += reader.get<uint64_t>();
  if (reader.get<bool>()) impure_ = true;
  crowded_mass_ += reader.get<uint64_t>();
  for (const auto& [move, counts] : reader.get<std::vector<std::pair<std::string, std::pair<uint64_t, uint64_t>>>>())
    tally(move, counts.first, counts.second);
}

StopReason Meter::wish() {
  if (whole_ != this) return whole_->wish();
  if (wish_ != StopReason::kConverged) return wish_;
  if (stop_requested_ && std::this_thread::get_id() == owner_ && stop_requested_()) {
    wish_ = StopReason::kInterrupted;
  } else if (std::isfinite(time_limit_) && seconds() >= time_limit_) {
    wish_ = StopReason::kTimeLimit;
  }
  if (!by_agreement_ && wish_ != StopReason::kConverged) reason_ = wish_.load();
  return wish_;
}

bool agree_to_stop(Meter& meter, Collective& processes) {
  const StopReason wish = meter.wish();
  double votes[] = {wish == StopReason::kInterrupted ? 1.0 : 0.0, wish == StopReason::kTimeLimit ? 1.0 : 0.0};
  processes.sum(votes);
  if (votes[0] + votes[1] > 0) meter.stop(votes[0] > 0 ? StopReason::kInterrupted : StopReason::kTimeLimit);
  return votes[0] + votes[1] > 0;
}

WorkModel::WorkModel(const Structure& structure) {
  const Schema& schema = structure.schema();
  slots_ = static_cast<double>(schema.slots());
  features_ = static_cast<double>(schema.categorical().size() + schema.real().size());
  reals_ = static_cast<double>(schema.real().size());
  fit_ = 100 * reals_;
  for (const CategoricalFeature& feature : schema.categorical())
    groups_ += std::min(std::log2(feature.values + 0.1) / 4, 1.0);
  row_ = 3 + 0.05 * features_ + 0.2 * groups_ + 0.4 * reals_;
  sums_ = 3 + 0.45 * groups_ + 0.3 * reals_;
  scoring_ = 0.25;
  const bool bins = structure.find("bins").has_value();
  for (size_t number = 0; number < schema.columns().size(); ++number) {
    const Column& column = schema.columns()[number];
    const uint32_t values = schema.categorical()[column.categories].values;
    parameters_ += column.scale ? 2 : values - 1;
    if (!column.scale || structure.joint_code(number) == kBackground)
      scoring_ += column.scale && !bins ? 0.06 : 0.04 * std::min(std::log2(values + 0.1) / 4, 1.0);
  }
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
  return tables(classes) + static_cast<double>(rows) * (row_ + 0.1 * groups_ + scoring_ * static_cast<double>(classes));
}

double WorkModel::expect(size_t rows, size_t classes) const {
  return score(rows, classes) + tables(classes) + static_cast<double>(rows) * (6 + 1.3 * sums_);
}

// On real tables a row has a share in about 1 + 8 H classes. Where it is in most, they are summed four at a time.
double WorkModel::doubt(size_t rows, size_t classes, double entropy) const {
  const double others = std::min(static_cast<double>(classes - 1), entropy * (7 + 2 * entropy));
  const double one_by_one = others * sums_;
  const double at_once = others * (sums_ - 0.45 * groups_ - 2) + static_cast<double>(classes) * (0.5 + 0.11 * groups_);
  return static_cast<double>(rows) *
         (4 * (others + 1) > static_cast<double>(classes) ? std::min(one_by_one, at_once) : one_by_one);
}

}  // namespace sortal
