// Columns and files, with the options to read them.
#include "engine/python/binding.h"
#include "engine/table/arrow/batch_feed.h"
#include "engine/table/cells/number_text.h"
#include "engine/table/columns/column_request.h"

namespace sortal::python {
namespace {

using Vector = nb::ndarray<nb::ro, nb::ndim<1>, nb::device::cpu>;

template <class Struct>
Struct& in_capsule(nb::handle capsule, const char* name) {
  void* pointer = PyCapsule_GetPointer(capsule.ptr(), name);
  if (pointer == nullptr) throw nb::python_error();
  return *static_cast<Struct*>(pointer);
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (bytes == nullptr) throw nb::python_error();
  return {bytes, static_cast<size_t>(size)};
}

// The text that a CSV file would hold for an object. The result may point into `scratch`.
std::string_view text_of(nb::handle cell, const nb::tuple& blanks, std::string& scratch) {
  PyObject* object = cell.ptr();
  if (PyUnicode_Check(object)) return utf8_of(cell);
  if (PyBool_Check(object)) return object == Py_True ? "true" : "false";
  if (PyBytes_Check(object)) return {PyBytes_AsString(object), static_cast<size_t>(PyBytes_Size(object))};
  if (PyFloat_Check(object)) {
    const double number = PyFloat_AsDouble(object);
    return scratch = std::isnan(number) ? "" : number_name(number);
  }
  for (const nb::handle blank : blanks) {
    if (cell.is(blank)) return {};
  }
  return scratch = utf8_of(nb::str(cell));
}

void add_objects(Columns& table, std::string name, const nb::list& cells, const nb::tuple& blanks) {
  std::string scratch;
  table.add(std::move(name), cells.size(), [&](size_t row) { return text_of(cells[row], blanks, scratch); });
}

void add_array(Columns& table, std::string name, std::string format, const Vector& items,
               const std::optional<Vector>& valid, const std::optional<nb::list>& categories, bool ordered) {
  Columns::Array array{std::move(format), items.data(), items.size(), items.itemsize(),
                       items.stride(0) * static_cast<ptrdiff_t>(items.itemsize())};
  array.ordered = ordered;
  if (valid) array.valid = static_cast<const uint8_t*>(valid->data());
  if (categories) {
    const nb::tuple no_blanks;
    std::string scratch;
    std::vector<std::string>& names = array.categories.emplace();
    for (const nb::handle category : *categories) names.emplace_back(text_of(category, no_blanks, scratch));
  }
  array.owner = std::make_shared<std::pair<Vector, std::optional<Vector>>>(items, valid);
  table.add(std::move(name), std::move(array));
}

// For each column of a stream, whether its values are text.
std::vector<bool> text_columns(nb::handle capsule) {
  auto& stream = in_capsule<ArrowArrayStream>(capsule, "arrow_array_stream");
  Owned<ArrowSchema> schema;
  if (stream.release == nullptr || stream.get_schema(&stream, &schema) != 0) return {};  // from_stream says why.
  std::vector<bool> texts;
  for (const ArrowSchema* column : std::span(schema.children, schema.n_children)) {
    const std::string_view format = (column->dictionary != nullptr ? column->dictionary : column)->format;
    texts.push_back(format == "u" || format == "U" || format == "vu");
  }
  return texts;
}

// The place among `names` at which the reader finds each of a model's columns.
std::vector<std::optional<size_t>> find_columns(std::vector<std::string> names,
                                                const std::vector<ColumnDescription>& columns) {
  std::vector<std::string> notes;
  clean_column_names(names, notes);
  const ColumnFinder finder(names);
  std::vector<std::optional<size_t>> places;
  places.reserve(columns.size());
  for (const ColumnDescription& column : columns) places.push_back(finder.find_name(column.name));
  return places;
}

template <class Item>
using Contiguous = nb::ndarray<const Item, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

Input sparse_input(std::pair<uint64_t, uint64_t> shape, bool by_rows, const Contiguous<int64_t>& starts,
                   const Contiguous<int64_t>& indices, const Contiguous<double>& values, const Columns& beside) {
  Input input(SparseMatrix{shape.first,
                           shape.second,
                           by_rows,
                           {starts.data(), starts.size()},
                           {indices.data(), indices.size()},
                           {values.data(), values.size()}});
  input.columns = beside;
  return input;
}

void bind_columns(nb::module_& module) {
  nb::class_<Columns>(module, "Columns")
      .def(nb::init<>())
      .def_static("from_stream",
                  [](nb::handle stream) { return Columns(in_capsule<ArrowArrayStream>(stream, "arrow_array_stream")); })
      .def("add_objects", &add_objects)
      .def("add_array", &add_array, nb::arg("name"), nb::arg("format"), nb::arg("items"), nb::arg("valid") = nb::none(),
           nb::arg("categories") = nb::none(), nb::arg("ordered") = false)
      .def("add_arrow",
           [](Columns& table, std::string name, nb::handle type, nb::handle array) {
             table.add(std::move(name), in_capsule<ArrowSchema>(type, "arrow_schema"),
                       in_capsule<ArrowArray>(array, "arrow_array"));
           })
      .def_prop_rw("names", &Columns::names, &Columns::rename);
}

void bind_read_options(nb::module_& module) {
  nb::class_<TextFormat>(module, "TextFormat")
      .def_rw("encoding", &TextFormat::encoding)
      .def_rw("header", &TextFormat::header)
      .def_rw("skip_rows", &TextFormat::skip_rows)
      .def_rw("header_rows", &TextFormat::header_rows)
      .def_rw("sheet", &TextFormat::sheet)
      .def_rw("separator", &TextFormat::separator)
      .def_rw("decimal_mark", &TextFormat::decimal_mark);
  nb::enum_<WeightKind>(module, "WeightKind")
      .value("frequency", WeightKind::kFrequency)
      .value("sampling", WeightKind::kSampling);
  nb::enum_<Store>(module, "Store").value("sparse", Store::kSparse).value("plain", Store::kPlain);
  nb::class_<MatrixOptions>(module, "MatrixOptions")
      .def_rw("store", &MatrixOptions::store)
      .def_rw("long", &MatrixOptions::long_columns)
      .def_rw("transpose", &MatrixOptions::transpose)
      .def_rw("row_names", &MatrixOptions::row_names)
      .def_rw("column_names", &MatrixOptions::column_names)
      .def_rw("row_table", &MatrixOptions::row_table);
  nb::class_<ReadOptions>(module, "ReadOptions")
      .def_rw("format", &ReadOptions::format)
      .def_rw("matrix", &ReadOptions::matrix)
      .def_rw("missing", &ReadOptions::missing)
      .def_rw("missing_as_value", &ReadOptions::missing_as_value)
      .def_rw("all_categorical", &ReadOptions::all_categorical)
      .def_rw("categorical", &ReadOptions::categorical)
      .def_rw("real", &ReadOptions::real)
      .def_rw("count", &ReadOptions::count)
      .def_rw("ordinal", &ReadOptions::ordinal)
      .def_rw("counts_of", &ReadOptions::counts_of)
      .def_rw("lists", &ReadOptions::lists)
      .def_rw("ignore", &ReadOptions::ignore)
      .def_rw("describe", &ReadOptions::describe)
      .def_rw("id", &ReadOptions::id)
      .def_rw("weights", &ReadOptions::weights)
      .def_rw("weight_kind", &ReadOptions::weight_kind)
      .def_rw("precision", &ReadOptions::precision);
}

}  // namespace

void bind_input(nb::module_& module) {
  bind_columns(module);
  bind_read_options(module);
  module.def("text_columns", &text_columns);
  module.def("find_columns", &find_columns);
  nb::class_<Input>(module, "Input")
      .def(nb::init<Columns>())
      .def_static("from_files", [](std::vector<std::string> paths) { return Input(std::move(paths)); })
      .def_static("from_sparse", &sparse_input)
      .def_rw("reading", &Input::reading);
}

}  // namespace sortal::python
