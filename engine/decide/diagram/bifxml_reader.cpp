#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <pugixml.hpp>
#include <set>
#include <unordered_map>

#include "engine/decide/diagram/bifxml.h"
#include "engine/decide/diagram/parent_marginals.h"
#include "engine/decide/wording.h"
#include "kernels/base/option_spelling.h"
#include "kernels/base/parallel.h"

namespace sortal::decide {
namespace {

// Six written digits leave each entry up to 5e-7 out.
constexpr double kRowSumTolerance = 1e-4;

bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

std::string trimmed_text(const pugi::xml_node& element) {
  const std::string text = element.text().get();
  const size_t start = text.find_first_not_of(" \t\r\n");
  return start == std::string::npos ? "" : text.substr(start, text.find_last_not_of(" \t\r\n") + 1 - start);
}

class BifxmlReader {
 public:
  BifxmlReader(Source source, size_t max_cells) : source_(std::move(source)) { result_.diagram.max_cells = max_cells; }

  LoadedDiagram read(int threads) {
    const pugi::xml_node network = parse();
    for (const pugi::xml_node& element : network.children("VARIABLE")) declare(element);
    if (variables_.empty()) fail(place(network), "the network has no VARIABLE. Declare each node in one.");
    for (const pugi::xml_node& element : network.children()) {
      if (!std::strcmp(element.name(), "DEFINITION") || !std::strcmp(element.name(), "PROBABILITY")) define(element);
    }
    const std::vector<int> order = sorted();
    constexpr size_t kBytesWorthThreads = 1 << 20;
    parallel_for(variables_.size(), source_.text.size() < kBytesWorthThreads ? 1 : threads,
                 [&](size_t index, int) { read_table(variables_[index]); });
    assemble(order);
    return std::move(result_);
  }

 private:
  struct Variable {
    Node node;
    std::vector<int> given;
    pugi::xml_node definition;
    std::vector<double> cells;
    std::vector<size_t> zero_rows;
  };

  Place place_at(ptrdiff_t offset) const {
    const auto line = std::lower_bound(line_ends_.begin(), line_ends_.end(), offset) - line_ends_.begin();
    return {source_.name, static_cast<size_t>(line) + 1};
  }
  Place place(const pugi::xml_node& element) const { return place_at(element.offset_debug()); }

  pugi::xml_node parse() {
    std::string& text = source_.text;
    for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1)) line_ends_.push_back(at);
    const pugi::xml_parse_result parsed =
        document_.load_buffer_inplace(text.data(), text.size(), pugi::parse_escapes | pugi::parse_cdata);
    if (!parsed) fail(place_at(parsed.offset), "bad XML: {}. Mend the tags here.", parsed.description());
    const pugi::xml_node network = document_.child("BIF").child("NETWORK");
    if (!network) fail({source_.name, 1}, "there is no <BIF><NETWORK>. Save the diagram as BIFXML.");
    return network;
  }

  void declare(const pugi::xml_node& element) {
    Node node;
    node.name = trimmed_text(element.child("NAME"));
    node.place = place(element);
    if (variables_.size() == kMaxNodes) fail(node.place, "there are more than {} nodes. Split the problem.", kMaxNodes);
    if (node.name.empty() || !numbers_.emplace(node.name, static_cast<int>(variables_.size())).second) {
      fail(node.place, "the name '{}' is empty or taken. Give each VARIABLE a NAME of its own.", node.name);
    }
    const std::string type = element.attribute("TYPE").as_string("nature");
    if (type != "nature" && type != "decision" && type != "utility") {
      fail(node.place, "unknown TYPE '{}'. Write nature, decision or utility.", type);
    }
    node.kind = type == "nature"     ? Node::Kind::kChance
                : type == "decision" ? Node::Kind::kDecision
                                     : Node::Kind::kUtility;
    if (!node.is_utility()) {
      for (const pugi::xml_node& outcome : element.children("OUTCOME")) node.values.push_back(trimmed_text(outcome));
      if (node.values.empty() || std::set(node.values.begin(), node.values.end()).size() != node.values.size()) {
        fail(node.place, "{} has no outcomes, or one twice. List each OUTCOME once.", node.name);
      }
    }
    variables_.push_back({std::move(node), {}, {}, {}, {}});
  }

  int number_of(const pugi::xml_node& reference, const pugi::xml_node& definition) const {
    const auto found = numbers_.find(trimmed_text(reference));
    if (found != numbers_.end()) return found->second;
    fail(place(reference ? reference : definition), "unknown variable '{}'. FOR and GIVEN take the NAME of a VARIABLE.",
         trimmed_text(reference));
  }

  void define(const pugi::xml_node& element) {
    Variable& variable = variables_[number_of(element.child("FOR"), element)];
    if (variable.definition) fail(place(element), "{} is defined twice. Keep one DEFINITION.", variable.node.name);
    variable.definition = element;
    std::set<int> seen;
    for (const pugi::xml_node& given : element.children("GIVEN")) {
      const int parent = number_of(given, element);
      if (variables_[parent].node.is_utility() || !seen.insert(parent).second) {
        fail(place(given), "{} is a utility, or is given twice. Remove this GIVEN.", variables_[parent].node.name);
      }
      variable.given.push_back(parent);
    }
  }

  std::vector<int> sorted() const {
    std::vector<std::vector<int>> parents;
    parents.reserve(variables_.size());
    for (const Variable& variable : variables_) parents.push_back(variable.given);
    std::vector<int> cycle;
    std::vector<int> order = parents_first(parents, cycle);
    if (cycle.empty()) return order;
    std::vector<std::string> names;
    names.reserve(cycle.size());
    for (const int index : cycle) names.push_back(variables_[index].node.name);
    fail(place(variables_[cycle[0]].definition), "the arcs form a cycle through {}. Remove one of them.",
         join_some(names));
  }

  void read_table(Variable& variable) const {
    const Node& node = variable.node;
    if (node.is_decision()) return;
    const pugi::xml_node table = variable.definition.child("TABLE");
    if (!table) fail(node.place, "{} has no table. Add a DEFINITION with a TABLE for it.", node.name);
    const size_t width = std::max<size_t>(node.values.size(), 1);
    auto expected = static_cast<double>(width);
    for (const int parent : variable.given) expected *= static_cast<double>(variables_[parent].node.values.size());
    if (expected > static_cast<double>(result_.diagram.max_cells)) {
      fail(place(table), "the table of {} has {:.6g} cells; the limit is {}. Give it fewer parents, or raise {}.",
           node.name, expected, result_.diagram.max_cells, spelled("max-cells"));
    }
    variable.cells.reserve(static_cast<size_t>(expected));
    for (const pugi::xml_node& text : table.children()) read_numbers(text.value(), table, variable.cells);
    if (static_cast<double>(variable.cells.size()) != expected) {
      fail(place(table), "the table of {} has {} numbers. Give {}: {} for each combination of its parents' values.",
           node.name, variable.cells.size(), expected, width);
    }
    if (node.is_chance()) normalise_rows(variable, table);
  }

  void read_numbers(const char* at, const pugi::xml_node& table, std::vector<double>& cells) const {
    const char* end = at + std::strlen(at);
    while (true) {
      while (is_blank(*at)) ++at;
      if (at == end) return;
      double number = 0;
      const auto [stop, error] = fast_float::from_chars(at + (*at == '+' ? 1 : 0), end, number);
      if (error != std::errc() || !std::isfinite(number) || (stop != end && !is_blank(*stop))) {
        fail(place(table), "'{}' is not a finite number. Use a decimal point, and spaces between numbers.",
             std::string(at, std::find_if(at, std::min(end, at + 40), is_blank)));
      }
      cells.push_back(number);
      at = stop;
    }
  }

  void normalise_rows(Variable& variable, const pugi::xml_node& table) const {
    const auto width = static_cast<ptrdiff_t>(variable.node.values.size());
    for (auto row = variable.cells.begin(); row != variable.cells.end(); row += width) {
      const double total = std::reduce(row, row + width);
      const bool negative = std::any_of(row, row + width, [](double p) { return p < 0; });
      if (total == 0 && !negative) {
        variable.zero_rows.push_back((row - variable.cells.begin()) / width);
        *row = 1;  // Any distribution will do for a row that cannot occur.
        continue;
      }
      if (negative || std::abs(total - 1) > kRowSumTolerance) {
        fail(place(table), "row {} of the table of {} {}. Give probabilities that sum to 1, with FOR running fastest.",
             (row - variable.cells.begin()) / width + 1, variable.node.name,
             negative ? "has a negative entry" : "sums to " + rounded(total));
      }
      if (std::abs(total - 1) > 1e-14) std::for_each(row, row + width, [&](double& p) { p /= total; });
    }
  }

  void require_zero_rows_impossible(const Variable& variable, const Node& node) {
    if (variable.zero_rows.empty()) return;
    const Factor possible = marginals_.of(node.parents);
    for (const size_t row : variable.zero_rows) {
      if (possible.cells()[row] == 0) continue;
      const std::string when = result_.diagram.describe_row(possible.axes(), row);
      fail(place(variable.definition.child("TABLE")),
           "row {} of the table of {} sums to 0{}. Give probabilities that sum to 1, with FOR running fastest.",
           row + 1, node.name, when.empty() ? "" : ", but " + when + " can occur");
    }
  }

  void assemble(const std::vector<int>& order) {
    Diagram& diagram = result_.diagram;
    std::vector<int> renumbered(order.size());
    std::vector<int> last_decision(order.size(), -1);
    size_t known = 0;
    for (const int index : order) {
      Variable& variable = variables_[index];
      std::vector<int> given;
      for (const int parent : variable.given) {
        given.push_back(renumbered[parent]);
        last_decision[index] = std::max(last_decision[index], last_decision[parent]);
      }
      if (!variable.node.is_decision()) variable.node.parents = given;
      renumbered[index] = diagram.add(std::move(variable.node), std::move(variable.cells));
      require_zero_rows_impossible(variable, diagram.nodes.back());
      if (!diagram.nodes.back().is_decision()) continue;
      const int position = diagram.decision_count();
      if (++last_decision[index] != position) {
        fail(diagram.nodes.back().place,
             "no directed path joins the decisions {} and {}. Draw an arc from the earlier "
             "to the later.",
             diagram.nodes[diagram.decisions.back()].name, diagram.nodes.back().name);
      }
      for (const int parent : given) {
        if (diagram.nodes[parent].known_from != kNeverSeen) continue;
        diagram.nodes[parent].known_from = position;
        ++known;
      }
      result_.implied_arcs += known++ - given.size();
      diagram.nodes.back().known_from = position + 1;
      diagram.decisions.push_back(renumbered[index]);
    }
  }

  Source source_;
  std::vector<ptrdiff_t> line_ends_;
  pugi::xml_document document_;
  std::vector<Variable> variables_;
  std::unordered_map<std::string, int> numbers_;
  LoadedDiagram result_;
  ParentMarginals marginals_{result_.diagram};
};

}  // namespace

bool looks_like_xml(const Source& source) {
  using std::string_view_literals::operator""sv;
  const size_t start = source.text.find_first_not_of(" \t\r\n\0\xEF\xBB\xBF\xFE\xFF"sv);  // Or a byte order mark.
  return start != std::string::npos && source.text[start] == '<';
}

LoadedDiagram read_bifxml(Source source, size_t max_cells, int threads) {
  return BifxmlReader(std::move(source), max_cells).read(threads);
}

}  // namespace sortal::decide
