// A libFuzzer target for the theory parser and all that follows it, up to the optimum. scripts/fuzz runs it.
// The input is a theory, then a line "%%", then an example.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "engine/decide/diagram/solver.h"
#include "engine/decide/explanation/explanation.h"

namespace {

using namespace sortal::decide;

// A clause that is printed and read again prints the same.
void check_round_trips(const std::string& text) {
  Parser parser(text, {"fuzz", 1});
  while (const std::optional<Clause> clause = parser.next_clause()) {
    const std::string printed = clause->text();
    std::optional<Clause> again;
    try {
      again = Parser(printed, {"printed", 1}).next_clause();
    } catch (const sortal::InputError& error) {
      // Printing adds brackets, and spells fractions out, so a clause at a limit may pass it.
      const std::string message = error.what();
      if (message.find("nested") != std::string::npos || message.find("overflow") != std::string::npos) continue;
    }
    if (!again || again->text() != printed) std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  const size_t cut = text.find("\n%%\n");
  Limits limits;
  limits.steps = 5000;
  limits.cells = 2000;
  try {
    check_round_trips(text);
    const Explanation explanation({"theory", text.substr(0, cut)},
                                  {{"example", cut == std::string::npos ? "" : text.substr(cut)}}, limits);
    solve(explanation.diagram());
  } catch (const sortal::InputError&) {
    return 0;  // A refusal is a right answer. Any other exception is a fault.
  }
  return 0;
}
