// Sortal's public interface: fit a table, and use the model. docs/library.md is its manual.
//
// Failures throw InputError, UsageError or SystemError. Nothing here prints, exits or handles signals.
// Classes are numbered from 0. Probabilities of rows are in nats, and message lengths in bits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/analysis/bootstrap_line.h"
#include "engine/inference/findings.h"
#include "engine/table/read_options.h"
#include "kernels/base/errors.h"

struct ArrowArray;
struct ArrowArrayStream;
struct ArrowSchema;

namespace sortal {

// A table in memory. Copies share their columns. Numbers are borrowed, and must outlive the last use of the table.
class Columns {
 public:
  // Any array of fixed-width items.
  struct Array {
    std::string format;  // Of the items, as in Arrow's C data interface: "g" is double, "i" is int32_t.
    const void* items = nullptr;
    size_t rows = 0;
    size_t width = 0;                // Of an item: 1, 2, 4 or 8 bytes.
    ptrdiff_t stride = 0;            // Bytes from one item to the next.
    const uint8_t* valid = nullptr;  // A bit for each row, lowest first, 0 if missing. Only if stride == width.
    // If given, the items are indices into this list, and any other item is missing.
    std::optional<std::vector<std::string>> categories = {};
    std::shared_ptr<const void> owner = {};  // Kept as long as the column is.
    bool ordered = false;                    // The categories run from lowest to highest.
    bool factor = false;  // They keep their order in the results, and none is taken for missing unasked, not even NA.
  };

  Columns();
  // Takes over a stream of record batches, which can be read once. Added columns follow the stream's own.
  explicit Columns(ArrowArrayStream& stream);

  void add(std::string name, std::span<const double> numbers);  // NaN is missing.
  void add(std::string name, std::span<const int64_t> numbers);
  void add(std::string name, const std::vector<std::string>& texts);  // Copied. An empty text is missing.
  // Copies the text that `text_of` gives for each row in turn.
  void add(std::string name, size_t rows, const std::function<std::string_view(size_t row)>& text_of);
  void add(std::string name, Array array);
  void add(std::string name, ArrowSchema& type, ArrowArray& array);  // Takes over both.

  const std::vector<std::string>& names() const;
  void rename(std::vector<std::string> names);

  // The caller releases the stream.
  void export_to(ArrowArrayStream& stream) const;

  struct State;

 private:
  std::shared_ptr<State> state_;
};

// A matrix in compressed sparse rows or columns, as SciPy holds it. Indices are from 0.
struct SparseMatrix {
  uint64_t rows = 0;
  uint64_t columns = 0;
  bool by_rows = true;
  std::span<const int64_t> starts = {};  // Of each row's or column's entries, and then their end.
  std::span<const int64_t> indices = {};
  std::span<const double> values = {};
};

class WideInput;

// Where the rows are, and how to read them. Of `reading`, threads and stop give way to those of the Control.
struct Input {
  Input(const std::filesystem::path& file) : files{file.string()} {}
  Input(const std::string& file) : files{file} {}
  Input(const char* file) : files{file} {}
  Input(std::vector<std::string> paths) : files(std::move(paths)) {}
  Input(Columns table) : columns(std::move(table)) {}
  Input(const SparseMatrix& table);  // It is copied.

  std::vector<std::string> files;
  std::optional<Columns> columns;
  std::shared_ptr<const WideInput> matrix;  // Beside it, `columns` may have weights or labels for its rows.
  ReadOptions reading;
};

// The best classification so far. While `rows` is below `total_rows`, it describes a sample.
struct Progress {
  double seconds = 0;
  uint64_t rows = 0;
  uint64_t total_rows = 0;
  size_t classes = 0;
  double bits = 0;
  double work = 0;  // Counted, not timed. A unit is about a nanosecond of one core.
};

// How a call runs. The functions are called on the calling thread, and must not throw.
struct Control {
  int threads = 0;  // 0 takes as many as the process may use. The result does not depend on it.
  // Polled often. True ends a search with its best result so far, and makes anything else throw ReadStopped.
  std::function<bool()> stop = {};
  std::function<void(const Progress&)> progress = {};
};

// These are the options of `sortal fit`, with the same defaults. A function that has no use for one throws UsageError,
// unless it is left at its default.
struct FitOptions {
  uint64_t seed = 1;
  std::string objective = {};  // "mixture" or "partition". Empty is the first, or in an update the model's.
  std::string effort = "normal";
  std::string strategy = "auto";
  std::string dependencies = {};       // Empty is "covariance", or in an update the model's.
  size_t average = 1;                  // Above 1, Fitted::averaged predicts by the mean of this many classifications.
  std::optional<size_t> classes = {};  // Exactly this many.
  std::optional<size_t> max_classes = {};
  std::optional<double> time_limit = {};  // Seconds.
  bool all_columns = false;
  bool report = false;                   // Whether to make Fitted::report_html.
  bool quote_rows = false;               // Makes the report, with the IDs and cells of the rows that it lists.
  std::string prior = {};                // "learned" or "paper". Empty is the first, or in an update the model's.
  bool no_join = false;                  // Every part is a class.
  std::string start = {};                // A file of labels to start from.
  uint64_t levels = 0;                   // How many coarser groupings of the classes to give.
  std::optional<double> min_share = {};  // Smaller classes are joined to their nearest.

  std::string estimate = {};                 // "mml" or "ml". Empty is the first, unless one of the next two is given.
  std::vector<std::string> covariates = {};  // Columns that predict the class.
  std::string variances = {};                // "EEI", "VVI", "EEE" or "VVV".
  std::optional<size_t> starts = {};         // Of EM, at random, under "ml". Unset is 40.
  std::vector<std::string> outcomes = {};    // Columns to compare between the classes.
};

// The classes that the user gives.
struct Supervision {
  std::string column;       // A row whose cell is missing gets a class from the model.
  bool new_classes = true;  // Whether such rows may form classes of their own.
  // If given, the column holds "#0", "#1", ..., with any leading zeros, which stand for these names. The reader would
  // otherwise treat labels as cells: it would join "yes" with "Yes", and take "NA" for missing.
  std::vector<std::string> names = {};
};

struct ColumnDescription {
  // The first two shape the classes. A column in the background has one distribution for all of them.
  enum class Role : uint8_t {
    kByClass,
    kBackground,
    kDescribed,
    kLabel,
    kId,
    kWeights,
    kSetAside,
    kCovariate,
    kOutcome
  };
  // The family of a column's distribution within a class.
  enum class Code : uint8_t {
    kCategorical,
    kNormal,
    kLogNormal,
    kPoisson,
    kBins,
    kStudent,
    kLogStudent,
    kGamma,
    kNegativeBinomial,
    kOrdinal,
    kMultinomial,
    kDerived,
    kOther
  };

  std::string name;
  std::string type;                 // As `sortal inspect` gives it, such as "categorical", "real" or "count".
  bool feature = true;              // False for the columns of weights and labels.
  bool modelled = false;            // Whether the model has a distribution for it.
  std::vector<std::string> values;  // Of a categorical column, by code.
  bool missing_is_value = false;    // Whether the last of them stands for a missing cell.
  Role role = Role::kSetAside;
  std::optional<Code> code = {};  // Of a column that is coded by class or described.
  uint64_t width = 0;  // If it stands for a sparse matrix or an alignment: their columns. `values` names those in use.
};

// The real columns that are jointly normal or Student's t within a part, in their own units. One whose code is of
// logarithms takes part by ln(x + its shift). Far outliers are drawn in first.
struct Covariances {
  std::vector<uint16_t> classes;  // For each part: its class.
  std::vector<size_t> columns;    // Places in ClassModel::columns(). Empty if the model has no covariance.
  std::vector<double> shifts;     // [column]
  bool shared = false;            // Whether all classes have one matrix. It is still given for each.
  std::vector<double> means;      // [part][column]
  std::vector<double> matrices;   // [part][column][column]
};

// In these four, a column is a place in ClassModel::columns(), and a value is a number or the code of a category.
// `notes` are sentences for the user, on unseen values and absent columns.

struct RowEstimates {
  std::vector<uint16_t> labels;
  std::vector<float> probability;      // Of the label.
  std::vector<double> log_likelihood;  // Of the cells that are not missing.
  std::vector<double> new_class_probability;
  std::vector<double> memberships;  // [row][class], on request.
  std::vector<std::string> notes;
  std::vector<double> anomaly = {};  // Higher is stranger.
};

struct ColumnAnswers {
  size_t column = 0;
  std::vector<std::string> headings;  // The values of a categorical column; or "mean", then quantiles such as "q05".
  std::vector<double> answers;        // [row][heading]
  std::vector<std::string> notes;
};

// One entry for each of a column's missing cells, in the order of the rows.
struct FilledColumn {
  std::vector<uint64_t> rows;
  std::vector<double> values;
};

struct FilledCells {
  std::vector<FilledColumn> columns;  // One for each of the model's.
  std::vector<std::string> notes;
};

struct DrawnRows {
  std::vector<uint16_t> labels;
  std::vector<double> values;  // [modelled column][row]
};

// The share of one value among a categorical column's filled cells, or the mean of a numeric column.
struct ProfileLine {
  std::string column;
  std::optional<std::string> value;
  std::vector<double> in_class;
  double overall = 0;
};

// Classes are the first nodes, and each merge makes the next one, as in SciPy's linkage.
struct ClassMerge {
  size_t first = 0;
  size_t second = 0;
  size_t classes = 0;  // Under the new node.
  double bits = 0;     // How much longer the columns coded by class get.
};

class Predictor;

// A fitted model. It never changes, copies are cheap, and any number of threads may use it at once.
// New rows are matched to it by the names of their columns.
class ClassModel {
 public:
  static ClassModel load(const std::filesystem::path& path);  // A model file, or a folder of results.
  static ClassModel from_json(std::string_view text);
  void save(const std::filesystem::path& path) const;
  std::string to_json() const;

  size_t classes() const;
  size_t parts() const;                          // The components of the mixture, of which each class has one or more.
  std::vector<std::string> class_names() const;  // As the program writes them: "1", "2", ..., or the user's labels.
  std::vector<double> class_shares() const;
  bool supervised() const;
  std::vector<std::vector<uint16_t>> levels() const;  // Those of FitOptions::levels: for each, the group of each class.
  std::vector<ColumnDescription> columns() const;     // Every column of the training table, in order.
  std::vector<ProfileLine> profiles() const;
  Covariances covariances() const;
  // Sentences for whoever uses the model: that its search was interrupted, if the fit or its folder says so.
  std::vector<std::string> notes() const;

  RowEstimates predict(const Input& input, bool memberships = false, const Control& control = {}) const;
  // The distribution of one column, given the other cells of each row.
  ColumnAnswers ask(const Input& input, const std::string& column, const Control& control = {}) const;
  // Best guesses, or with a seed one draw from each row's joint distribution.
  FilledCells impute(const Input& input, std::optional<uint64_t> seed = {}, const Control& control = {}) const;
  DrawnRows sample(size_t rows, uint64_t seed = 1, std::optional<size_t> only_class = {},
                   const Control& control = {}) const;

  // Classes of classes: for each level from the lowest, the group of each class.
  std::vector<std::vector<uint16_t>> hierarchy(uint64_t seed = 1) const;
  std::vector<ClassMerge> merges() const;
  ClassModel merged(size_t classes) const;  // After the first of those merges.

  // For the engine's own use.
  explicit ClassModel(std::shared_ptr<const Predictor> predictor, bool interrupted = false)
      : predictor_(std::move(predictor)), interrupted_(interrupted) {}
  const Predictor& predictor() const { return *predictor_; }

 private:
  std::shared_ptr<const Predictor> predictor_;
  bool interrupted_;
};

struct Fitted {
  // After any but the first, a longer search may find a shorter message.
  enum class StopReason : uint8_t { kConverged, kEffort, kTimeLimit, kInterrupted };

  ClassModel model;
  std::vector<uint16_t> labels;    // For each row.
  std::vector<float> probability;  // Of each row's label.
  double bits = 0;                 // Under the objective that was searched.
  double one_class_bits = 0;
  bool stopped = false;            // Whether Control::stop ended the search.
  std::vector<std::string> notes;  // Sentences for the user: what was set aside, merged or skipped.
  std::string summary_text;
  std::string summary_json;  // As in summary.json.
  std::string report_html;
  std::optional<ClassModel> averaged;
  StopReason stop_reason = StopReason::kConverged;
  std::vector<uint16_t> parts = {};                // For each row: its likeliest part within its class.
  std::vector<std::vector<uint16_t>> levels = {};  // For each level, from the coarsest, and each part: its group.
  Findings findings = {};
};

// Finds the classes in a table, and how many there are.
Fitted cluster(const Input& input, const FitOptions& options = {}, const Control& control = {});

// Learns the classes that one column names. Of the options, it takes seed, effort, time_limit, all_columns, prior,
// report and quote_rows.
Fitted learn(const Input& input, const Supervision& supervision, const FitOptions& options = {},
             const Control& control = {});

// Fits a model's rows and some new ones, starting from its classes. Those that carry on keep their names. It takes
// every option but start. The objective, all_columns, dependencies, prior and no_join are the model's, unless given.
Fitted update(const ClassModel& model, const Input& input, const FitOptions& options = {}, const Control& control = {});

// The message length of anyone's partition of the rows. Of the options, it takes all_columns, dependencies and prior.
double partition_bits(const Input& input, std::span<const uint16_t> labels, const FitOptions& options = {},
                      const Control& control = {});

// The options of `sortal criteria`.
struct ClassRange {
  size_t fewest = 1;
  size_t most = 0;             // 0 goes two beyond the number that a fit finds.
  size_t starts = 40;          // Of EM, at random, for each number.
  size_t ratio_resamples = 0;  // Of the bootstrap likelihood-ratio test. 0 leaves it out.
};

// The table over the number of classes. Of the options, it takes seed, effort, all_columns, prior, covariates,
// variances and outcomes, which it leaves out.
std::vector<CriteriaRow> criteria(const Input& input, const ClassRange& range = {}, const FitOptions& options = {},
                                  const Control& control = {});

// The options of `sortal bootstrap`.
struct Resampling {
  size_t resamples = 200;
  double level = 0.95;
  std::string effort = "quick";  // Of the search on each resample.
  uint64_t seed = 1;
};

// Intervals for the sizes and profiles of a model's classes, and their stability. The input is the model's own table.
std::vector<BootstrapLine> bootstrap(const ClassModel& model, const Input& input, const Resampling& resampling = {},
                                     const Control& control = {});

// That table as `sortal criteria --json` prints it.
std::string criteria_as_json(const std::vector<CriteriaRow>& rows);

// For bindings, which so need no list of options. Sets one of FitOptions or ReadOptions by its name on the command
// line, without the dashes. Each value is one item of a list. A switch takes "true" or "false".
void set_option(std::string_view name, const std::vector<std::string>& values, FitOptions& options,
                ReadOptions& reading);
// Makes messages name an option, or with a value the whole setting, in a binding's way. It may be called on any thread.
void spell_options_by(std::function<std::string(std::string_view name, std::string_view value)> spelling);

// The threads that a Control with none would use.
int available_threads();

// Ends the idle threads of earlier calls. Call it before fork(), or the child's first parallel loop may hang.
void release_threads();

}  // namespace sortal
