// A component is the columns that use one family of distributions within a class, with the parameters that all
// classes share. docs/architecture.md says how to add one. Components never change: a refit makes a new one.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/base/random.h"
#include "kernels/base/statistics.h"
#include "kernels/rows/table.h"
#include "kernels/shape.h"
#include "kernels/simd/class_tables.h"
#include "kernels/simd/summing.h"

namespace sortal {

struct Background;
class Component;
class Shards;
using ComponentPtr = std::shared_ptr<const Component>;

// One way to send a column by class.
struct Code {
  // A numeric column with a spike is a flag and, away from the spike, a value.
  enum class Covers : uint8_t { kValues, kSpike, kBoth };

  uint32_t column = 0;
  const char* name = "";
  uint32_t categorical = Column::kNone;  // The feature that it reads: one of these two.
  uint32_t real = Column::kNone;
  Covers covers = Covers::kValues;
};

// Some of a component's codes, by their rising places in Component::codes().
using CodeList = std::span<const uint32_t>;

// One class's sums: those of the table's features, which Schema lays out, and the component's own.
struct ClassSums {
  double mass() const { return table[0]; }

  const double* table;
  const double* own;
  std::span<const ItemSum> items = {};  // Of a sparse column.
};

struct Classes {
  size_t size() const { return statistics.classes(); }
  ClassSums operator[](size_t k) const {
    const OneClass sums = statistics.of(k);
    return {sums.data(), sums.data() + first_slot, sums.listed_items()};
  }

  const Statistics& statistics;
  size_t first_slot;
};

// How much a refit may cost: as little as a step of EM, as much as several, or more.
enum class Refit : uint8_t { kStep, kPeriodic, kThorough };

// What a component saves of itself.
using Record = std::map<std::string, std::vector<double>, std::less<>>;

// Throws InputError unless the record has the list, of this size if one is given, and all its numbers are finite.
const std::vector<double>& recorded(const Record& record, std::string_view key, size_t size = SIZE_MAX);
// The same for a list of whole numbers below `limit`.
std::vector<uint32_t> recorded_numbers(const Record& record, std::string_view key, size_t limit);

// Nanoseconds that a component adds to the work of look-ups and quadratic terms.
struct ComponentWork {
  double score = 0;  // For each row and class.
  double sum = 0;    // For each row and each class that has a share of it.
  double fit = 0;    // For each class, to cost or compile it.
};

// The distributions of a joint component's columns given the rest of a row. Several threads may call one object.
class Conditionals {
 public:
  virtual ~Conditionals() = default;
  // The code's own cell is not looked at.
  virtual Marginal given(uint32_t code, size_t k, const Block& block, size_t row) const = 0;
  // `values` has one for each column of the schema. Draws those of the component that are NaN, given the others.
  virtual void draw(size_t k, Random& random, std::span<double> values) const = 0;
  // Whether the columns of these two codes may depend on each other within a class.
  virtual bool links(uint32_t /*first*/, uint32_t /*second*/) const { return true; }
};

class Component {
 public:
  virtual ~Component() = default;

  // The name of its Family.
  virtual const char* family() const = 0;
  const std::vector<Code>& codes() const { return codes_; }
  // Whether its columns are sent together, and so must all use it. Otherwise each takes it only if it is shortest.
  virtual bool joint() const { return false; }
  virtual Record save() const = 0;

  // ---- Sums

  // The sums that it needs for each class beyond the table's. They must add up over rows.
  virtual size_t slots() const { return 0; }
  // Whether those sums depend on a guess at the class, through hidden variables or missing cells.
  virtual bool needs_guess(const Background& /*background*/) const { return false; }
  // The guess's own sums are all 0 where the table's are the only ones known.
  virtual std::shared_ptr<const TileSummer> summer(const Classes& /*guess*/, const Rounding& /*rounding*/) const {
    return nullptr;
  }
  // Marks the empty own sums of class k, among those for which the component was proposed.
  virtual void start_sums(size_t /*k*/, double* /*own*/) const {}
  // Whether own sums that EM has carried on beyond `now` still describe a class.
  virtual bool may_extrapolate(ClassSums /*now*/, ClassSums /*ahead*/) const { return false; }

  // ---- Length

  // Adds one class's nats to costs[code], for these codes. An empty class adds 0. A joint component may put all its
  // nats in any one code.
  virtual void add_costs(ClassSums sums, CodeList codes, double* costs) const = 0;
  // Turns each code's costs, summed over so many classes, into its length. Returns the nats that describe the
  // component itself. By default a numeric code gains its column's precision and change of variable.
  virtual double close(const Background& background, double classes, std::span<double> costs) const;
  // The same component with shared parameters that suit these classes, which hold all rows; or null to stay as it is.
  virtual ComponentPtr refit(const Background& /*background*/, const Classes& /*classes*/, Refit /*depth*/) const {
    return nullptr;
  }
  // The same for other rows, if it holds anything that is particular to its rows. Every process calls it.
  virtual ComponentPtr for_rows(const Shards& /*rows*/) const { return nullptr; }
  // The change in a class's costs from `without` to `with`, which differ by one row of this weight.
  virtual double row_nats(ClassSums without, ClassSums with, CodeList codes, const Block& block, size_t row,
                          double weight) const;

  // ---- Scores

  // Adds the scores of these codes to the tables, as look-ups, quadratic terms or a tile scorer.
  virtual void compile(const Classes& classes, CodeList codes, ClassTables& tables) const = 0;
  // Appends coordinates between which squared distance is about the divergence of two classes, in nats a row.
  virtual void locate(ClassSums sums, CodeList codes, std::vector<float>& point) const = 0;
  // Of one class.
  virtual double parameters(CodeList codes) const = 0;
  virtual ComponentWork work() const { return {}; }

  // ---- Predictions

  virtual Marginal marginal(uint32_t code, ClassSums sums) const = 0;
  // Adds to each row's log-probability the part that scores leave out, since it is the same in every class. By
  // default that is what close() adds.
  virtual void add_common_parts(CodeList codes, const Block& block, std::span<double> log_probabilities) const;
  // For a joint component. It may not refer to `classes` afterwards.
  virtual std::unique_ptr<const Conditionals> conditionals(const Classes& /*classes*/) const { return nullptr; }

 protected:
  // The schema must outlive the component.
  explicit Component(const Schema& schema) : schema_(&schema) {}

  const Schema& schema() const { return *schema_; }
  const RealFeature& real_of(uint32_t code) const { return schema_->real()[codes_[code].real]; }
  const NumericScale& scale_of(uint32_t code) const { return schema_->scale_of(real_of(code)); }
  // One list of the codes' real features, and the codes of such a list. The first name is for plain values, and the
  // second for logarithms.
  std::vector<double> saved_features() const;
  void add_real_codes(std::span<const uint32_t> features, const char* name, const char* log_name);

  std::vector<Code> codes_;

 private:
  const Schema* schema_;
};

}  // namespace sortal
