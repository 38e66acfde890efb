// The functions that R calls.
#include <R_ext/Rdynload.h>

#include "arguments.h"
#include "values.h"

namespace sortal::r {
namespace {

// Returns work(control). An interrupt stops the work, and then goes on its way.
template <class Work>
auto interruptible(SEXP threads, const Work& work) {
  bool interrupted = false;
  const auto stop = [&] {
    try {
      if (!interrupted) in_r([] { return R_CheckUserInterrupt(), R_NilValue; });
    } catch (const Unwinding&) {
      interrupted = true;
    }
    return interrupted;
  };
  // The package parallel forks, at a time that nothing here is told of.
  const std::shared_ptr<void> at_end(nullptr, [](void*) { release_threads(); });
  try {
    auto result = work(Control{.threads = INTEGER(threads)[0], .stop = stop});
    if (!interrupted) return result;
  } catch (...) {
    if (!interrupted) throw;
  }
  throw Unwinding();
}

// A handle is an external pointer that protects the model's JSON. saveRDS keeps only that, so the address is a cache.
const ClassModel& model_of(SEXP handle) {
  if (TYPEOF(handle) != EXTPTRSXP) throw UsageError("this is not a model of the package sortal");
  if (R_ExternalPtrAddr(handle) == nullptr) {
    const auto forget = [](SEXP pointer) { delete static_cast<ClassModel*>(R_ExternalPtrAddr(pointer)); };
    auto model = std::make_unique<ClassModel>(ClassModel::from_json(texts_of(R_ExternalPtrProtected(handle)).at(0)));
    in_r([&] { return R_RegisterCFinalizer(handle, forget), R_NilValue; });
    R_SetExternalPtrAddr(handle, model.release());
  }
  return *static_cast<const ClassModel*>(R_ExternalPtrAddr(handle));
}

SEXP make_handle(SEXP json) { return R_MakeExternalPtr(nullptr, R_NilValue, json); }

SEXP fit(SEXP table, SEXP options, SEXP threads) {
  return for_r([&] {
    const Request request(table, options);
    const Fitted fitted = interruptible(
        threads, [&](const Control& control) { return cluster(request.input, request.options, control); });
    return named_list(Named("model", fitted.model.to_json()), Named("class", fitted.labels),
                      Named("probability", fitted.probability), Named("part", fitted.parts),
                      Named("summary", Json::parse(fitted.summary_json)), Named("text", fitted.summary_text),
                      Named("report", fitted.report_html), Named("notes", fitted.notes));
  });
}

SEXP predict(SEXP handle, SEXP table, SEXP options, SEXP memberships, SEXP threads) {
  return for_r([&] {
    const Request request(table, options);
    const ClassModel& model = model_of(handle);
    const bool wanted = LOGICAL(memberships)[0] == 1;
    const RowEstimates rows =
        interruptible(threads, [&](const Control& control) { return model.predict(request.input, wanted, control); });
    return named_list(Named("class", rows.labels), Named("probability", rows.probability),
                      Named("log_likelihood", rows.log_likelihood),
                      Named("new_class_probability", rows.new_class_probability), Named("anomaly", rows.anomaly),
                      Named("memberships", rows.memberships), Named("notes", rows.notes));
  });
}

SEXP describe(SEXP handle) {
  return for_r([&] {
    const ClassModel& model = model_of(handle);
    return named_list(Named("names", model.class_names()), Named("shares", model.class_shares()),
                      Named("levels", model.levels()), Named("notes", model.notes()));
  });
}

SEXP profiles(SEXP handle) {
  return for_r([&] {
    std::vector<std::string> columns;
    std::vector<std::string> values;
    std::vector<double> overall;
    std::vector<double> in_class;
    for (const ProfileLine& line : model_of(handle).profiles()) {
      columns.push_back(line.column);
      values.push_back(line.value.value_or(""));
      overall.push_back(line.overall);
      in_class.insert(in_class.end(), line.in_class.begin(), line.in_class.end());
    }
    return named_list(Named("column", columns), Named("value", values), Named("overall", overall),
                      Named("in_class", in_class));
  });
}

// `range` has the members of ClassRange, in their order.
SEXP criteria_table(SEXP table, SEXP options, SEXP range, SEXP threads) {
  return for_r([&] {
    const Request request(table, options);
    const auto given = [&](int place) { return static_cast<size_t>(INTEGER(range)[place]); };
    const std::vector<CriteriaRow> rows = interruptible(threads, [&](const Control& control) {
      return criteria(request.input, {given(0), given(1), given(2), given(3)}, request.options, control);
    });
    return named_list(Named("rows", Json::parse(criteria_as_json(rows))));
  });
}

SEXP load_model(SEXP path) {
  return for_r([&] { return named_list(Named("model", ClassModel::load(texts_of(path).at(0)).to_json())); });
}

SEXP save_model(SEXP handle, SEXP path) {
  return for_r([&] {
    model_of(handle).save(texts_of(path).at(0));
    return R_NilValue;
  });
}

std::string as_argument(std::string_view option, std::string_view value) {
  std::string name(option);
  std::ranges::replace(name, '-', '_');
  const char* const quote = value.find_first_not_of("0123456789") == std::string_view::npos ? "" : "\"";
  if (!value.empty()) name.append(" = ").append(quote).append(value).append(quote);
  return '`' + name + '`';
}

template <class... Arguments>
R_CallMethodDef method(const char* name, SEXP (*function)(Arguments...)) {
  // The compiler lets any function pass as one without arguments or a result.
  return {name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function)), sizeof...(Arguments)};
}

}  // namespace

extern "C" void R_init_sortal(DllInfo* library) {
  static const R_CallMethodDef methods[] = {
      method("handle", make_handle), method("fit", fit),           method("predict", predict),
      method("describe", describe),  method("profiles", profiles), method("criteria", criteria_table),
      method("load", load_model),    method("save", save_model),   {}};
  R_registerRoutines(library, nullptr, methods, nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  unwinding_token = R_MakeUnwindCont();
  R_PreserveObject(unwinding_token);
  spell_options_by(as_argument);
}

}  // namespace sortal::r
