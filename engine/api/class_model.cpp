// What a ClassModel says of itself.
#include "engine/analysis/grouping.h"
#include "engine/analysis/hierarchy.h"
#include "engine/analysis/merge_tree.h"
#include "engine/analysis/traits.h"
#include "engine/api/sortal/sortal.h"
#include "engine/model/model_file.h"
#include "engine/predict/predictor.h"
#include "engine/system/files.h"

namespace sortal {
namespace {

ClassModel class_model_of(Model model) { return ClassModel(std::make_shared<const Predictor>(std::move(model))); }

ProfileLine profile_line(const ColumnSet& set, const Trait& trait) {
  ProfileLine line{trait.column->name, {}, {}, trait.in(set, {})};
  if (trait.value) line.value = trait.column->values[*trait.value];
  for (size_t k = 0; k < set.statistics.classes(); ++k) line.in_class.push_back(trait.in(set, k));
  return line;
}

}  // namespace

ClassModel ClassModel::load(const std::filesystem::path& path) { return class_model_of(load_model(path)); }
ClassModel ClassModel::from_json(std::string_view text) { return class_model_of(model_from_json(text, "the model")); }
void ClassModel::save(const std::filesystem::path& path) const { write_file(path, to_json()); }
std::string ClassModel::to_json() const { return model_to_json(predictor_->model()); }

size_t ClassModel::classes() const { return predictor_->model().classes(); }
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
    const bool feature = column.use != ColumnUse::kWeights && column.use != ColumnUse::kLabel;
    columns.push_back({column.name, name_of(column.type), feature, model.set_of(column) != nullptr, column.values,
                       column.missing_is_value});
  }
  return columns;
}

std::vector<ProfileLine> ClassModel::profiles() const {
  std::vector<ProfileLine> lines;
  for (const ModelledColumn& column : predictor_->columns()) {
    const ColumnSet& set = *predictor_->model().set_of(*column.info);
    for (const Trait& trait : traits_of(*column.info)) lines.push_back(profile_line(set, trait));
  }
  return lines;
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
  return class_model_of(group_classes(model, groups_by_mass(model.shaping.statistics, groups)));
}

}  // namespace sortal
