#include "kernels/components/students.h"

#include <algorithm>
#include <cmath>

#include "kernels/base/errors.h"
#include "kernels/components/normal_prior.h"
#include "kernels/components/residuals.h"
#include "kernels/components/tails.h"
#include "kernels/simd/quadratic.h"

namespace sortal {
namespace {

// A code's own sums, each weighted by the rows' responsibilities.
enum StudentSlot : uint8_t { kCount, kScales, kScaledSum, kScaledSquares, kLogScales, kOtherNats, kStudentSlots };

// A column in every class.
struct StudentColumn {
  uint32_t offset;
  double freedom;
  std::vector<NormalScore> classes;
};

class StudentScorer final : public TileScorer {
 public:
  explicit StudentScorer(std::span<const StudentColumn> columns) : classes_(columns[0].classes.size()) {
    for (const StudentColumn& column : columns) {
      offsets_.push_back(column.offset);
      const double peak = log_bell_peak(column.freedom, 1);
      for (const NormalScore& score : column.classes) {
        const double slope = 1 / std::sqrt(column.freedom * score.variance);
        terms_.push_back({static_cast<float>(slope), static_cast<float>(-score.mean * slope),
                          static_cast<float>(1 + 2 * score.doubt / column.freedom),
                          static_cast<float>((column.freedom + 1) / 2), static_cast<float>(peak + score.log_scale)});
      }
    }
  }

  void add(const Block& block, size_t start, size_t rows, size_t /*lanes*/, float* scores) const override {
    for (size_t i = 0; i < offsets_.size(); ++i) {
      for (size_t k = 0; k < classes_; ++k)
        add_student_scores(terms_[i * classes_ + k], block.cells<float>(offsets_[i]) + start, rows,
                           scores + k * kTileRows);
    }
  }
  bool by_class() const override { return true; }

 private:
  size_t classes_;
  std::vector<uint32_t> offsets_;
  std::vector<StudentTerm> terms_;  // [column][class]
};

class StudentSummer final : public TileSummer {
 public:
  StudentSummer(std::vector<StudentColumn> columns, std::vector<double> grids, double counts_grid)
      : columns_(std::move(columns)), grids_(std::move(grids)), nats_grid_(counts_grid * 0x1p8) {
    for (const StudentColumn& column : columns_) {
      scales_.emplace_back(column.freedom, 1);
      std::vector<Guess>& guesses = guesses_.emplace_back();
      for (const NormalScore& score : column.classes)
        guesses.push_back({score.mean, 1 / score.variance, 2 * score.doubt});
    }
  }

  void add(const TileClasses& tile) const override {
    thread_local ScaledRows rows;
    rows.make_room(tile.pairs.size());
    for (size_t i = 0; i < columns_.size(); ++i) add_column(i, tile, rows);
  }

 private:
  struct Guess {
    double mean, precision, doubt;
  };

  void add_column(size_t i, const TileClasses& tile, ScaledRows& rows) const {
    const float* cells = tile.block.cells<float>(columns_[i].offset) + tile.start;
    double values[kTileRows];
    double known[kTileRows];
    for (size_t row = 0; row < kTileRows; ++row) {
      known[row] = std::isnan(cells[row]) ? 0 : 1;
      values[row] = std::isnan(cells[row]) ? 0 : cells[row];
    }
    for (size_t at = 0; at < tile.pairs.size(); ++at) {
      const TileWeight& pair = tile.pairs[at];
      const Guess& guess = guesses_[i][pair.label];
      const double off = values[pair.row] - guess.mean;
      rows.squares[at] = static_cast<float>(off * off * guess.precision + guess.doubt);
      rows.weights[at] = pair.weight * known[pair.row];
    }
    expect_scales(scales_[i].term(), tile.pairs.size(), nats_grid_, rows);
    const double grid = grids_[i];
    size_t at = 0;
    for (const TileClasses::Class& own : tile.classes) {
      double added[kStudentSlots] = {};
      for (const size_t end = at + own.rows.size(); at < end; ++at) {
        const double scale = Rounding::to_grid(rows.scales[at], nats_grid_);
        const double value = values[tile.pairs[at].row];
        added[kCount] += rows.weights[at];
        added[kScales] += scale;
        added[kScaledSum] += Rounding::to_grid(scale * value, grid);
        added[kScaledSquares] += Rounding::to_grid(scale * value * value, grid);
        added[kLogScales] += rows.log_scales[at];
        added[kOtherNats] += rows.nats[at];
      }
      for (size_t slot = 0; slot < kStudentSlots; ++slot) own.own[i * kStudentSlots + slot] += added[slot];
    }
  }

  std::vector<std::vector<Guess>> guesses_;  // [column][class]
  std::vector<StudentColumn> columns_;
  std::vector<HiddenScale> scales_;
  std::vector<double> grids_;
  double nats_grid_;
};

class Students final : public Component {
 public:
  Students(const Schema& schema, std::span<const uint32_t> features)
      : Component(schema), freedoms_(features.size(), kFirstFreedom) {
    add_real_codes(features, "student-t", "log-student-t");
    for (const uint32_t feature : features) priors_.emplace_back(schema, schema.real()[feature]);
  }
  Students(const Schema& schema, const Record& record)
      : Students(schema, recorded_numbers(record, "features", schema.real().size())) {
    NormalPrior::load(record, priors_);
    freedoms_ = recorded(record, "freedom", codes_.size());
    if (std::any_of(freedoms_.begin(), freedoms_.end(), [](double freedom) { return freedom < 1; }))
      throw InputError("its degrees of freedom are not valid");
  }

  const char* family() const override { return "student-t"; }
  Record save() const override {
    Record record = {{"features", saved_features()}, {"freedom", freedoms_}};
    NormalPrior::save(priors_, record);
    return record;
  }

  size_t slots() const override { return kStudentSlots * codes_.size(); }
  bool needs_guess(const Background& /*background*/) const override { return true; }
  std::shared_ptr<const TileSummer> summer(const Classes& guess, const Rounding& rounding) const override {
    std::vector<StudentColumn> columns;
    std::vector<double> grids;
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      columns.push_back(column(code, guess, Estimate::kVariational));
      grids.push_back(2 * rounding.real[codes_[code].real]);
    }
    return std::make_shared<StudentSummer>(std::move(columns), std::move(grids), rounding.counts);
  }
  bool may_extrapolate(ClassSums now, ClassSums ahead) const override {
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      if (!moments(code, ahead).may_follow(moments(code, now))) return false;
    }
    return true;
  }

  void add_costs(ClassSums sums, CodeList codes, double* costs) const override {
    for (const uint32_t code : codes) {
      const double* own = sums.own + code * kStudentSlots;
      costs[code] += priors_[code].nats(moments(code, sums)) + own[kOtherNats] +
                     ScaleSums{own[kCount], own[kScales], own[kLogScales]}.nats(freedoms_[code]);
    }
  }
  double close(const Background& background, double classes, std::span<double> costs) const override {
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      const double count = background.total.of(0)[real_of(code).slot];
      costs[code] += priors_[code].price(classes, count) + freedom_nats(count);
    }
    return Component::close(background, classes, costs);
  }
  ComponentPtr refit(const Background& /*background*/, const Classes& classes, Refit depth) const override {
    auto fitted = std::make_shared<Students>(*this);
    for (uint32_t code = 0; code < codes_.size(); ++code) {
      ScaleSums scales;
      for (size_t k = 0; k < classes.size(); ++k) {
        const double* own = classes[k].own + code * kStudentSlots;
        scales = {scales.count + own[kCount], scales.scales + own[kScales], scales.log_scales + own[kLogScales]};
      }
      fitted->freedoms_[code] = scales.best_freedom();
      if (depth != Refit::kStep) fitted->priors_[code].refit(all_moments(code, classes));
    }
    return fitted;
  }

  void compile(const Classes& classes, CodeList codes, ClassTables& tables) const override {
    std::vector<StudentColumn> columns;
    for (const uint32_t code : codes) columns.push_back(column(code, classes, tables.scoring));
    tables.scorers.push_back(std::make_shared<StudentScorer>(columns));
    for (size_t k = 0; k < classes.size(); ++k)
      tables.discount_own(k, 1.5 * parameters(codes) / (classes[k].mass() + 1));
  }
  void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const override {
    for (const uint32_t code : codes) priors_[code].locate(moments(code, sums), point);
  }
  double parameters(CodeList codes) const override { return 2 * static_cast<double>(codes.size()); }
  ComponentWork work() const override {
    const auto columns = static_cast<double>(codes_.size());
    return {0.7 * columns, 5 * columns, 200 * columns};
  }

  Marginal marginal(uint32_t code, ClassSums sums) const override {
    const NormalPrior::Posterior after = priors_[code].posterior(moments(code, sums));
    return {{},
            bell_shape(scale_of(code), real_of(code).logarithm,
                       {after.mean, std::sqrt(after.variance()), freedoms_[code]}, after.lowered())};
  }

 private:
  Moments moments(uint32_t code, ClassSums sums) const {
    const double* own = sums.own + code * kStudentSlots;
    return own[kCount] == 0 ? Moments::of(sums.table + real_of(code).slot)
                            : Moments{own[kCount], own[kScales], own[kScaledSum], own[kScaledSquares]};
  }
  std::vector<Moments> all_moments(uint32_t code, const Classes& classes) const {
    std::vector<Moments> all(classes.size());
    for (size_t k = 0; k < all.size(); ++k) all[k] = moments(code, classes[k]);
    return all;
  }
  StudentColumn column(uint32_t code, const Classes& classes, Scoring scoring) const {
    return {real_of(code).offset, freedoms_[code], priors_[code].scores(all_moments(code, classes), scoring)};
  }

  std::vector<NormalPrior> priors_;
  std::vector<double> freedoms_;
};

std::vector<Proposal> propose_students(const Evidence& evidence) {
  const Structure& structure = evidence.structure;
  std::vector<uint32_t> features = Residuals(evidence).heavy_tailed();
  const auto column_of = [&](uint32_t feature) { return structure.schema().real()[feature].column; };
  std::erase_if(features, [&](uint32_t feature) { return structure.joint_code(column_of(feature)) != kBackground; });
  if (const std::optional<size_t> present = structure.find("student-t")) {
    const std::vector<Code>& codes = structure.components()[*present]->codes();
    const auto known = [&](uint32_t feature) {
      return std::any_of(codes.begin(), codes.end(), [&](const Code& code) { return code.real == feature; });
    };
    if (std::all_of(features.begin(), features.end(), known)) return {};
    const CodesInUse used = structure.in_use();
    for (const uint32_t code : used[*present]) features.push_back(codes[code].real);
    std::sort(features.begin(), features.end());
    features.erase(std::unique(features.begin(), features.end()), features.end());
  }
  if (features.empty()) return {};
  return {{"heavy tails", structure.with(students(structure.schema(), features)), true}};
}

}  // namespace

ComponentPtr students(const Schema& schema, std::span<const uint32_t> features) {
  return std::make_shared<Students>(schema, features);
}

Family students_family() {
  return {"student-t",
          [](const Schema& schema, const Record& record) { return std::make_shared<Students>(schema, record); },
          propose_students};
}

}  // namespace sortal
