// What a ClassModel says of itself.
#include <nlohmann/json.hpp>

#include "engine/analysis/grouping.h"
#include "engine/analysis/hierarchy.h"
#include "engine/analysis/merge_tree.h"
#include "engine/api/sortal/sortal.h"
#include "engine/model/dependencies.h"
#include "engine/model/model_file.h"
#include "engine/model/traits.h"
#include "engine/output/result_folder.h"
#include "engine/predict/predictor.h"
#include "engine/system/files.h"
#include "kernels/components/gaussian/ellipsoid.h"

namespace sortal {
namespace {

ClassModel class_model_of(Model model, bool interrupted = false) {
  return ClassModel(std::make_shared<const Predictor>(std::move(model)), interrupted);
}

ColumnDescription::Role public_role(const ColumnInfo& column, bool by_class) {
  using Role = ColumnDescription::Role;
  switch (column.use) {
    case ColumnUse::kShapes:
      return by_class ? Role::kByClass : Role::kBackground;
    case ColumnUse::kMatrix:
      return Role::kByClass;
    case ColumnUse::kDescribed:
      return column.covariate ? Role::kCovariate : column.outcome ? Role::kOutcome : Role::kDescribed;
    case ColumnUse::kLabel:
      return Role::kLabel;
    case ColumnUse::kId:
      return Role::kId;
    case ColumnUse::kWeights:
      return Role::kWeights;
    case ColumnUse::kSetAside:
      break;
  }
  return Role::kSetAside;
}

std::optional<ColumnDescription::Code> public_code(const ColumnSet* set, const ColumnInfo& column) {
  using Public = ColumnDescription::Code;
  constexpr std::string_view kNames[] = {"categorical", "normal",        "log-normal", "poisson",           "bins",
                                         "student-t",   "log-student-t", "gamma",      "negative-binomial", "ordinal",
                                         "multinomial", "derived"};
  static_assert(std::size(kNames) == static_cast<size_t>(Public::kOther));
  if (set == nullptr || !set->by_class(column.number)) return {};
  return static_cast<Public>(std::find(std::begin(kNames), std::end(kNames), set->code_name(column.number)) -
                             std::begin(kNames));
}

ProfileLine profile_line(const ColumnSet& set, const Trait& trait) {
  ProfileLine line{trait.column->name, {}, {}, trait.in(set, {})};
  if (trait.value) line.value = trait.column->values[*trait.value];
  for (size_t k = 0; k < set.statistics.classes(); ++k) line.in_class.push_back(trait.in(set, k));
  return line;
}

}  // namespace

ClassModel ClassModel::load(const std::filesystem::path& path) {
  return class_model_of(load_model(path), is_from_interrupted_run(path));
}
ClassModel ClassModel::from_json(std::string_view text) { return class_model_of(model_from_json(text, "the model")); }
void ClassModel::save(const std::filesystem::path& path) const { write_file(path, to_json()); }
std::string ClassModel::to_json() const { return model_to_json(predictor_->model()); }

size_t ClassModel::classes() const { return predictor_->model().classes(); }
size_t ClassModel::parts() const { return predictor_->model().part_count(); }
std::vector<std::vector<uint16_t>> ClassModel::levels() const { return predictor_->model().levels; }

bool ClassModel::supervised() const { return predictor_->model().tutored(); }

std::vector<std::string> ClassModel::class_names() const {
  std::vector<std::string> names(classes());
  for (size_t k = 0; k < names.size(); ++k) names[k] = predictor_->model().class_name(k);
  return names;
}

std::vector<double> ClassModel::class_shares() const {
  const Statistics& statistics = predictor_->model().shaping.statistics;
  const double mass = statistics.pooled().mass(0);
  std::vector<double> shares(classes());
  for (size_t k = 0; k < shares.size(); ++k) shares[k] = statistics.mass(k) / mass;
  return shares;
}

std::vector<ColumnDescription> ClassModel::columns() const {
  const Model& model = predictor_->model();
  std::vector<ColumnDescription> columns;
  columns.reserve(model.columns.size());
  for (const ColumnInfo& column : model.columns) {
    const bool feature = column.use != ColumnUse::kWeights && column.use != ColumnUse::kLabel && column.list.empty();
    const auto code =
        public_code(column.use == ColumnUse::kShapes ? model.mixtures().data() : model.set_of(column), column);
    columns.push_back({column.name, name_of(column.type), feature, model.set_of(column) != nullptr, column.values,
                       column.missing_is_value, public_role(column, code.has_value()), code, column.width});
  }
  return columns;
}

std::vector<ProfileLine> ClassModel::profiles() const {
  std::vector<ProfileLine> lines;
  for (const ModelledColumn& column : predictor_->columns()) {
    if (column.info->outcome) continue;
    const ColumnSet& set = *predictor_->model().set_of(*column.info);
    for (const Trait& trait : traits_of(*column.info)) lines.push_back(profile_line(set, trait));
  }
  return lines;
}

Covariances ClassModel::covariances() const {
  const Model& model = predictor_->model();
  const ColumnSet& set = model.mixtures()[0];
  const Dependencies dependencies(set);
  Covariances found;
  if (dependencies.gaussian == nullptr) return found;
  const std::vector<const ColumnInfo*> shaping = columns_used_as(model.columns, ColumnUse::kShapes);
  std::vector<double> centres;
  std::vector<double> spreads;
  for (const Code& code : dependencies.gaussian->codes()) {
    const size_t number = code.column;
    const NumericScale& scale = set.schema().scale_of(set.schema().real()[code.real]);
    const bool logarithm = set.schema().real()[code.real].logarithm;
    found.columns.push_back(shaping[number] - model.columns.data());
    found.shifts.push_back(logarithm ? scale.log_shift : 0);
    centres.push_back(logarithm ? scale.log_centre : scale.centre);
    spreads.push_back(logarithm ? scale.log_spread : scale.spread);
  }
  found.shared = dependencies.shared_covariance;
  const size_t size = spreads.size();
  const auto conditionals =
      dependencies.gaussian->conditionals(set.structure.classes(dependencies.gaussian_place, set.statistics));
  for (const Ellipsoid& gaussian : ellipsoids_of(*conditionals)) {
    found.classes.push_back(model.class_of(found.classes.size()));
    const std::vector<double> covariance = Cholesky(gaussian.covariance->precision(), size).inverse();
    for (size_t i = 0; i < size; ++i) {
      found.means.push_back(centres[i] + spreads[i] * gaussian.mean[i]);
      for (size_t j = 0; j < size; ++j) {
        found.matrices.push_back(spreads[i] * spreads[j] * covariance[i * size + j]);
      }
    }
  }
  return found;
}

std::vector<std::string> ClassModel::notes() const {
  if (!interrupted_ && !predictor_->model().interrupted) return {};
  return {
      "This model is from an interrupted search, so its classes may be far from the best. Run the fit again to finish "
      "it."};
}

std::vector<std::vector<uint16_t>> ClassModel::hierarchy(uint64_t seed) const {
  SearchOptions options;
  options.seed = seed;
  options.threads = available_threads();
  std::vector<std::vector<uint16_t>> levels;
  for (HierarchyLevel& level : class_hierarchy(predictor_->model(), options)) levels.push_back(std::move(level.groups));
  return levels;
}

std::vector<ClassMerge> ClassModel::merges() const {
  std::vector<ClassMerge> merges;
  const auto classes_under = [&](size_t node) { return node < classes() ? 1 : merges[node - classes()].classes; };
  for (const MergeTree::Merge& merge : merge_tree(predictor_->model(), available_threads()).merges) {
    merges.push_back(
        {merge.first, merge.second, classes_under(merge.first) + classes_under(merge.second), to_bits(merge.nats)});
  }
  return merges;
}

ClassModel ClassModel::merged(size_t classes) const {
  const Model& model = predictor_->model();
  const std::vector<Label> groups = merge_tree(model, available_threads()).cut(classes);
  return class_model_of(group_classes(model, groups_by_mass(model.shaping.statistics, groups)), interrupted_);
}

}  // namespace sortal
