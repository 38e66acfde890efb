// The structure of a mixture: its gate, its components, and the code that each column takes. With the statistics of
// the classes, that is the whole model.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/component.h"
#include "kernels/gate.h"

namespace sortal {

// For each column: the number of its code in the structure, or kBackground.
using Roles = std::vector<int32_t>;
inline constexpr int32_t kBackground = -1;

// For each component: the codes that the roles use.
using CodesInUse = std::vector<std::vector<uint32_t>>;

// It is cheap to copy. A class's statistics are the table's slots, and then each component's own.
class Structure {
 public:
  Structure() = default;
  // Every column starts in the background, but for those of joint components. The first components must offer each
  // column a code, and no two joint ones may share a column.
  Structure(std::shared_ptr<const Schema> schema, std::vector<ComponentPtr> components,
            std::shared_ptr<const Gate> gate = dirichlet_gate());

  const Schema& schema() const { return *layout_->schema; }
  const std::shared_ptr<const Schema>& shared_schema() const { return layout_->schema; }
  const Gate& gate() const { return *gate_; }
  const std::vector<ComponentPtr>& components() const { return components_; }
  // The place of this family's component, if it has one.
  std::optional<size_t> find(std::string_view family) const;

  size_t slots() const { return layout_->first_slots.back(); }
  bool has_own_sums() const { return slots() > schema().slots(); }
  // Whether a RowMover can take one row out of a class, or put it in.
  bool moves_single_rows() const { return !has_own_sums() && schema().sparse() == nullptr; }
  bool has_joint() const;
  bool needs_guess(const Background& background) const;
  // Whether the statistics and roles of one serve the other.
  bool same_layout(const Structure& other) const { return layout_ == other.layout_; }
  Classes classes(size_t component, const Statistics& statistics) const {
    return {statistics, layout_->first_slots[component]};
  }
  ClassSums sums(size_t component, OneClass one_class) const {
    return {one_class.data(), one_class.data() + layout_->first_slots[component], one_class.listed_items()};
  }
  std::span<double> own_sums(size_t component, std::span<double> one_class) const {
    return one_class.subspan(layout_->first_slots[component], components_[component]->slots());
  }

  // Codes are numbered through the components in turn.
  struct Place {
    uint32_t component;
    uint32_t code;
  };
  size_t codes() const { return layout_->places.size(); }
  size_t first_code(size_t component) const { return layout_->first_codes[component]; }
  Place place(int32_t code) const { return layout_->places[code]; }
  const Code& code(int32_t number) const { return components_[place(number).component]->codes()[place(number).code]; }
  // The codes that a column may choose among, when no joint component has it.
  std::span<const int32_t> choices(size_t column) const {
    return std::span(layout_->choices)
        .subspan(layout_->first_choices[column], layout_->first_choices[column + 1] - layout_->first_choices[column]);
  }
  // These two are kBackground where there is none.
  int32_t joint_code(size_t column) const { return layout_->joint_codes[column]; }
  // The code that sends the column's spike beside this one.
  int32_t spike_code(int32_t code) const { return layout_->spike_codes[code]; }
  CodeList all_codes(size_t component) const {
    return std::span(layout_->counting).first(components_[component]->codes().size());
  }
  CodesInUse in_use() const;

  // Each of these keeps the roles as far as it can.
  Structure with_roles(Roles other) const;
  // With components that differ from its own in their parameters alone.
  Structure with_parameters(std::vector<ComponentPtr> components) const;
  // In place of the component of its family, and of any joint one that it overlaps if it is joint itself.
  Structure with(ComponentPtr component) const;
  Structure without(std::string_view family) const;
  // Without the components that have sums of their own.
  Structure plain() const;

  void refit(const Background& background, const Statistics& statistics, Refit depth);
  Structure for_rows(const Shards& rows) const;
  // Statistics under another structure, as a guess for this one: own sums are kept where the component is the same.
  Statistics carry(const Structure& from, const Statistics& statistics) const;
  // From the table's sums alone, or from statistics that begin with them.
  Statistics widen(const Statistics& statistics) const;

  ClassTables tables(const Statistics& statistics, Scoring scoring, const Workers& workers = {}) const;
  // The guess has the classes of the pass. The rounding must outlive the result.
  Summing summing(const Statistics& guess, const Rounding& rounding) const;
  // Of one class.
  double parameters() const;

  Roles roles;

 private:
  struct Layout {
    std::shared_ptr<const Schema> schema;
    std::vector<size_t> first_slots, first_codes, first_choices;
    std::vector<Place> places;
    std::vector<int32_t> choices, joint_codes, spike_codes;
    std::vector<uint32_t> counting;  // 0, 1, 2, ...
  };

  Structure rebuilt(std::vector<ComponentPtr> components) const;

  std::shared_ptr<const Layout> layout_;
  std::shared_ptr<const Gate> gate_;
  std::vector<ComponentPtr> components_;
};

}  // namespace sortal
