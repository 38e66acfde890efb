// Categorical columns, the spikes of numeric ones, and bins: each is sent by class under a Dirichlet prior.
#pragma once

#include "kernels/families.h"

namespace sortal {

class Categories final : public Component {
 public:
  struct Prior {
    enum class Form : uint8_t {
      kPaper,    // 1/2 for each value, never refitted.
      kFlat,     // `strength` for each value.
      kCentred,  // `strength` times the value's share of its column. The message pays for the shares.
    };

    Form form = Form::kPaper;
    double strength = 0.5;
    std::vector<double> shares = {};  // If centred: for each slot of the table.
  };

  // Of all categorical columns and spikes, under equation 10.
  explicit Categories(const Schema& schema) : Categories(schema, codes_of_categories(schema), {}) {}
  Categories(const Schema& schema, std::vector<Code> codes, Prior prior);
  static std::vector<Code> codes_of_categories(const Schema& schema);
  static Prior load_prior(const Schema& schema, const Record& record);

  const Prior& prior() const { return prior_; }
  // What the prior adds to each of a feature's counts, and then to their sum.
  const double* pseudocounts(const CategoricalFeature& feature) const { return &pseudocounts_[feature.slot]; }

  const char* family() const override;
  Record save() const override;
  void add_costs(ClassSums sums, CodeList codes, double* costs) const override;
  double close(const Background& background, double classes, std::span<double> costs) const override;
  ComponentPtr refit(const Background& background, const Classes& classes, Refit depth) const override;
  ComponentPtr for_rows(const Shards& rows) const override;
  double row_nats(ClassSums without, ClassSums with, CodeList codes, const Block& block, size_t row,
                  double weight) const override;
  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override;
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override;
  double parameters(CodeList codes) const override;
  Marginal marginal(uint32_t code, ClassSums sums) const override;

 private:
  bool of_bins() const { return !codes_.empty() && codes_[0].covers == Code::Covers::kBoth; }
  // Calls visit(codes, first slot, end slot) for runs of codes whose slots lie close together.
  template <class Visit>
  void for_runs(CodeList codes, size_t most_slots, Visit visit) const;
  void fill_entries(const Classes& classes, CodeList codes, size_t first, size_t end, ClassTables& tables) const;
  void add_share_prices(const Background& background, double classes, std::span<double> costs) const;
  double shortest_nats(const Background& background, const Classes& classes) const;

  Prior prior_;
  std::vector<CategoricalFeature> features_;  // For each code.
  std::vector<double> pseudocounts_;          // For each slot of the table.
  std::vector<double> empty_nats_;            // For each code: what makes the cost of an empty class 0.
};

// Every numeric column by its bins, with its place in the bin under the background.
ComponentPtr bins(const Schema& schema);

Family categories_family();
Family bins_family();

}  // namespace sortal
