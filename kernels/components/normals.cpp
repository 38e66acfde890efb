#include "kernels/components/normals.h"

#include <cmath>
#include <numeric>

#include "kernels/components/normal_prior.h"

namespace sortal {
namespace {

class Normals final : public Component {
 public:
  explicit Normals(const Schema& schema) : Component(schema) {
    std::vector<uint32_t> features(schema.real().size());
    std::iota(features.begin(), features.end(), 0);
    add_real_codes(features, "normal", "log-normal");
    for (const RealFeature& feature : schema.real()) priors_.emplace_back(schema, feature);
  }
  Normals(const Schema& schema, const Record& record) : Normals(schema) { NormalPrior::load(record, priors_); }

  const char* family() const override { return "normal"; }
  Record save() const override {
    Record record;
    NormalPrior::save(priors_, record);
    return record;
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) costs[code] += priors_[code].nats(moments(code, sums));
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    for (uint32_t code = 0; code < codes_.size(); ++code)
      costs[code] += priors_[code].price(classes, background.total.of(0)[real_of(code).slot]);
    return Component::close(background, classes, costs);
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit depth) const override {
    if (codes_.empty() || depth == Refit::kStep) return nullptr;
    auto fitted = std::make_shared<Normals>(*this);
    team_workers()
        .for_items(400 * codes_.size() * classes.size())
        .for_runs(codes_.size(), [&](size_t first, size_t end) {
          for (size_t code = first; code < end; ++code) fitted->priors_[code].refit(all_moments(code, classes));
        });
    return fitted;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    for (const uint32_t code : codes) {
      const std::vector<Moments> all = all_moments(code, classes);
      const std::vector<NormalScore> scores = priors_[code].scores(all, tables.scoring);
      ClassTables::RealTerm& term = tables.add_real(code, true);
      double excess = 0;
      for (size_t k = 0; k < classes.size(); ++k) excess += 3 * all[k].count - classes[k].mass();
      term.mostly_missing = excess < 0;
      for (size_t k = 0; k < classes.size(); ++k) {
        const NormalScore& score = scores[k];
        const double slope = std::sqrt(0.5 / score.variance);
        term.slope[k] = static_cast<float>(slope);
        term.shift[k] = static_cast<float>(-score.mean * slope);
        term.constant[k] = static_cast<float>(score.log_scale - score.doubt + log_peak_);
        tables.discount_own(k, 3 / (classes[k].mass() + 1));
      }
    }
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes) priors_[code].locate(moments(code, sums), point);
  }
  double parameters(CodeList codes) const override { return 2 * static_cast<double>(codes.size()); }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const NormalPrior::Posterior after = priors_[code].posterior(moments(code, sums));
    return {{},
            bell_shape(scale_of(code), real_of(code).logarithm, {after.mean, std::sqrt(after.variance())},
                       after.lowered())};
  }

 private:
  Moments moments(uint32_t code, ClassSums sums) const { return Moments::of(sums.table + real_of(code).slot); }
  std::vector<Moments> all_moments(uint32_t code, const Classes& classes) const {
    std::vector<Moments> all(classes.size());
    for (size_t k = 0; k < all.size(); ++k) all[k] = moments(code, classes[k]);
    return all;
  }

  std::vector<NormalPrior> priors_;
  double log_peak_ = log_bell_peak(INFINITY, 1);
};

}  // namespace

ComponentPtr vague_normals(const Schema& schema) { return std::make_shared<Normals>(schema); }

Family normals_family() {
  return {"normal",
          [](const Schema& schema, const Record& record) { return std::make_shared<Normals>(schema, record); }};
}

}  // namespace sortal
