#include "engine/model/plain_sites.h"

#include <algorithm>

#include "kernels/components/categories.h"
#include "kernels/components/sparse/sites.h"

namespace sortal {
namespace {

class SiteColumns {
 public:
  SiteColumns(const ColumnInfo& matrix, const SparseLayout& layout) : map_(*matrix.sites), layout_(layout) {
    for (size_t site = 0; site < matrix.values.size(); ++site) {
      const std::vector<std::string_view> names = map_.values_of(site);
      ColumnInfo& column = columns.emplace_back();
      column.name = matrix.values[site];
      column.type = ColumnType::kCategorical;
      column.use = ColumnUse::kShapes;
      column.values.assign(names.begin(), names.end());
      std::ranges::sort(column.values);
      column.number = schema_->add_categorical(names.size());
      for (const std::string& value : column.values)
        items_.push_back(layout.first_items[map_.patterns[site]] + (std::ranges::find(names, value) - names.begin()));
    }
  }

  ColumnSet convert(const ColumnSet& set) const {
    ColumnSet plain;
    plain.background.schema = schema_;
    plain.background.total = convert(set.background.total);
    plain.background.flag_nats.resize(columns.size() + 1);
    for (const CategoricalFeature& feature : schema_->categorical())
      plain.background.columns.emplace_back().nats = code_nats(plain.sums({}).subspan(feature.slot, feature.values));
    plain.statistics = convert(set.statistics);
    std::vector<double> pseudocounts(schema_->slots());
    spread(item_component_of(set.structure).pseudocounts(), pseudocounts);
    plain.structure = basic_structure(schema_).with(
        std::make_shared<Categories>(*schema_, Categories::codes_of_categories(*schema_),
                                     Categories::Prior{Categories::Prior::Form::kCentred, 1, std::move(pseudocounts)}));
    for (size_t column = 0; column < columns.size(); ++column)
      plain.structure.roles[column] = plain.structure.choices(column)[0];
    return plain;
  }

  std::vector<ColumnInfo> columns;

 private:
  // From a number for each item to one for each slot.
  void spread(std::span<const double> by_item, std::span<double> slots) const {
    auto item = items_.begin();
    for (const CategoricalFeature& feature : schema_->categorical()) {
      for (size_t value = 0; value < feature.values; ++value)
        slots[feature.slot + feature.values] += slots[feature.slot + value] = by_item[*item++];
    }
  }

  Statistics convert(const Statistics& classes) const {
    Statistics plain(classes.classes(), schema_->slots());
    SiteCounts counts;
    for (size_t k = 0; k < classes.classes(); ++k) {
      counts.assign(layout_, {classes.of(k).data(), nullptr, classes.of(k).listed_items()});
      plain.of(k)[0] = classes.mass(k);
      spread(counts.items, plain.of(k));
    }
    return plain;
  }

  const SiteMap& map_;
  const SparseLayout& layout_;
  std::shared_ptr<Schema> schema_ = std::make_shared<Schema>();
  std::vector<uint32_t> items_;  // For each value of each column.
};

}  // namespace

Model with_plain_sites(const Model& model) {
  const SiteColumns sites(*find_matrix_column(model.columns), *model.shaping.schema().sparse());
  std::vector<ColumnSet> mixtures;
  for (const ColumnSet& set : model.mixtures()) mixtures.push_back(sites.convert(set));
  Model plain = model;
  plain.columns.pop_back();
  plain.columns.insert(plain.columns.end(), sites.columns.begin(), sites.columns.end());
  plain.set_parts(std::move(mixtures), model.part_classes);
  return plain;
}

}  // namespace sortal
