#include "engine/inference/plain_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/dependencies.h"
#include "engine/model/names.h"
#include "kernels/background/numeric.h"
#include "kernels/base/errors.h"
#include "kernels/base/option_spelling.h"
#include "kernels/components/gaussian/ellipsoid.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/normal_prior.h"

namespace sortal {
namespace {

bool is_poisson(const Structure& structure, int32_t code) {
  return structure.code(code).name == std::string_view("poisson");
}

std::vector<uint32_t> lone_normal_features(const Structure& structure) {
  std::vector<uint32_t> features;
  for (size_t column = 0; column < structure.roles.size(); ++column) {
    const Column& layout = structure.schema().columns()[column];
    if (layout.scale && structure.roles[column] == structure.choices(column)[0]) features.push_back(layout.linear);
  }
  return features;
}

size_t joint_columns(const Structure& structure) {
  const std::optional<size_t> place = structure.find(kCovariance);
  return place ? structure.components()[*place]->codes().size() : 0;
}

}  // namespace

PlainModel::PlainModel(const Background& settled, const Statistics& classes, std::optional<Variances> form)
    : background(&settled), structure(basic_structure(settled.schema)), variances(form.value_or(Variances::kVVI)) {
  const Roles best = message_length(settled, structure, structure.widen(classes), {Objective::kMixture, true}).roles;
  for (size_t column = 0; column < best.size(); ++column)
    structure.roles[column] =
        !form && is_poisson(structure, best[column]) ? best[column] : structure.choices(column)[0];
  const std::vector<uint32_t> features = lone_normal_features(structure);
  if (has_covariances(variances) && features.size() > 1) {
    if (features.size() > kMostColumnsWithOwnCovariance) {
      throw UsageError(fmt::format("{} takes at most {} numeric columns, and the table has {}; choose EEI or VVI",
                                   spelled("variances", name_of(variances)), kMostColumnsWithOwnCovariance,
                                   features.size()));
    }
    structure = structure.with(likeliest_gaussians(*settled.schema, features, is_shared(variances), settled.total));
  }
  for (const uint32_t feature : lone_normal_features(structure)) normal.push_back(settled.schema->real()[feature]);
}

PlainModel::PlainModel(const Background& settled, const ColumnSet& fitted)
    : background(&settled), structure(fitted.structure), variances(fitted.likelihood.value()) {
  for (const uint32_t feature : lone_normal_features(structure)) normal.push_back(settled.schema->real()[feature]);
}

size_t PlainModel::parameters(size_t classes) const {
  const size_t joint = joint_columns(structure);
  const size_t shared = is_shared(variances) ? normal.size() + joint * (joint + 1) / 2 : 0;
  return classes * (static_cast<size_t>(structure.parameters()) - shared) + shared;
}

void PlainModel::constrain(Statistics& classes) const {
  if (!is_shared(variances)) return;
  for (const RealFeature& feature : normal) {
    double scatter = 0;
    double count = 0;
    for (size_t k = 0; k < classes.classes(); ++k) {
      scatter += Moments::of(&classes.of(k)[feature.slot]).scatter();
      count += classes.of(k)[feature.slot];
    }
    for (size_t k = 0; k < classes.classes() && count > 0; ++k) {
      double* sums = &classes.of(k)[feature.slot];
      sums[2] += sums[0] * scatter / count - Moments::of(sums).scatter();
    }
  }
}

bool PlainModel::is_spurious(const Statistics& classes) const {
  const auto columns = static_cast<double>(joint_columns(structure));
  return variances == Variances::kVVV && columns > 0 && classes.mass(classes.by_mass().back()) < 2 * (columns + 1);
}

double PlainModel::log_likelihood(const Statistics& classes, double fit) const {
  const Schema& schema = structure.schema();
  for (size_t column = 0; column < structure.roles.size(); ++column) {
    const Column& layout = schema.columns()[column];
    if (!layout.scale) continue;
    const ColumnBackground& own = background->columns[column];
    const double cells = background->total.of(0)[schema.real()[layout.linear].slot];
    // Scores leave these out. A message also says which code the column takes, and that is no part of the likelihood.
    fit += kCodeChoiceNats - (is_poisson(structure, structure.roles[column])
                                  ? own.factorial_nats
                                  : own.linear_nats + cells * std::log(layout.scale->range.precision));
  }
  // Look-ups are rounded alike in every row, which would show in a large table.
  const ClassTables tables = structure.tables(classes, Estimate::kLikelihood);
  for (size_t k = 0; k < classes.classes(); ++k) {
    for (const uint32_t number : tables.features) {
      const CategoricalFeature& feature = schema.categorical()[number];
      const double cells = classes.of(k)[feature.slot + feature.values];
      for (size_t slot = feature.slot; slot < feature.slot + feature.values; ++slot) {
        const double count = classes.of(k)[slot];
        if (count > 1) fit += count * (std::log(count / cells) - tables.entries[slot * tables.lanes + k] * tables.unit);
      }
    }
  }
  return fit;
}

ColumnSet PlainModel::column_set(Statistics classes) const {
  ColumnSet set{*background, std::move(classes), structure, {}, variances};
  const Dependencies joint(set);
  if (joint.gaussian == nullptr) return set;
  const auto conditionals = joint.gaussian->conditionals(structure.classes(joint.gaussian_place, set.statistics));
  for (size_t k = 0; k < set.statistics.classes(); ++k) {
    const Ellipsoid& ellipsoid = ellipsoids_of(*conditionals)[k];
    const size_t size = ellipsoid.mean.size();
    const std::vector<double> covariance = sturdy_cholesky(ellipsoid.covariance->precision(), size).inverse();
    for (size_t i = 0; i < size; ++i) {
      double* sums = &set.statistics.of(k)[structure.schema().real()[joint.gaussian->codes()[i].real].slot];
      sums[1] = sums[0] * ellipsoid.mean[i];
      sums[2] = sums[0] * covariance[i * (size + 1)] + sums[1] * ellipsoid.mean[i];
    }
  }
  return set;
}

}  // namespace sortal
