#include "kernels/families.h"

#include <fmt/core.h>

#include "kernels/base/errors.h"
#include "kernels/components/amounts/gammas.h"
#include "kernels/components/amounts/multinomial.h"
#include "kernels/components/amounts/negative_binomials.h"
#include "kernels/components/categories.h"
#include "kernels/components/derived/derived.h"
#include "kernels/components/gaussian/gaussians.h"
#include "kernels/components/gaussian/shared_gaussian.h"
#include "kernels/components/network/networks.h"
#include "kernels/components/normals.h"
#include "kernels/components/ordinals.h"
#include "kernels/components/poissons.h"
#include "kernels/components/sparse/item_component.h"
#include "kernels/components/students.h"
#include "kernels/rows/shards.h"

namespace sortal {
namespace {

std::vector<Family>& family_registry() {
  static std::vector<Family> all = {
      categories_family(), normals_family(),         poissons_family(),
      derived_family(),    multinomial_family(),     negative_binomials_family(),
      gammas_family(),     shared_gaussian_family(), gaussians_family(),
      students_family(),   networks_family(),        ordinals_family(),
      bins_family(),       items_family(),
  };
  return all;
}

}  // namespace

const std::vector<Family>& families() { return family_registry(); }

void add_family(Family family) {
  std::erase_if(family_registry(), [&](const Family& known) { return known.name == family.name; });
  family_registry().push_back(std::move(family));
}

const Family& find_family(std::string_view name) {
  for (const Family& family : families()) {
    if (family.name == name) return family;
  }
  throw InputError(fmt::format("it has a component '{}', which this build of Sortal lacks", name));
}

Structure basic_structure(std::shared_ptr<const Schema> schema) {
  std::vector<ComponentPtr> components = {std::make_shared<Categories>(*schema), vague_normals(*schema),
                                          poissons(*schema)};
  if (schema->sparse() != nullptr) components.push_back(item_component(*schema));
  return {std::move(schema), std::move(components)};
}

Structure paper_structure(std::shared_ptr<const Schema> schema) {
  const Structure basic = basic_structure(std::move(schema));
  const ComponentPtr binned = bins(basic.schema());
  return binned ? basic.with(binned) : basic;
}

Structure first_structure(const Shards& rows, const Choices& choices) {
  Structure structure = basic_structure(rows.background().schema);
  for (const Family& family : families()) {
    if (!family.first) continue;
    if (ComponentPtr component = family.first(rows, choices)) structure = structure.with(std::move(component));
  }
  return structure;
}

}  // namespace sortal
