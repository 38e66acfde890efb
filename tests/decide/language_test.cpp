#include <catch2/catch.hpp>

#include "engine/decide/language/prover.h"
#include "engine/decide/wording.h"

namespace sortal::decide {
namespace {

std::string reprinted(const std::string& text) {
  return Parser(text, {"t", 1}).next_clause().value_or(Clause()).text();
}

// Every value of X for which the goals hold.
std::string answers(const std::string& clauses, const std::string& goals) {
  const Theory theory({"t", clauses});
  const Database no_facts;
  const std::string text = "q(X) :- " + goals + ".";
  const Clause query = Parser(text, {"q", 1}).next_clause().value_or(Clause());
  Prover prover(theory, no_facts, 1'000'000);
  std::vector<std::string> found;
  prover.prove(
      query, {}, {}, [] { return false; },
      [&] {
        found.push_back(prover.bindings().resolve({&query.atom().arguments[0], 0}).text());
        return true;
      });
  return join(found, " ");
}

std::string refusal(const std::string& clauses, const std::string& goals) {
  try {
    return "no error: " + answers(clauses, goals);
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("Numbers are exact") {
  CHECK(answers("", "X is 0.4 - 0.1, X = 0.3") == "0.3");
  CHECK(answers("", "X is 1/3 + 1/6") == "0.5");
  CHECK(answers("", "X is 2 - 3 * 4 / 9") == "2/3");
  CHECK(answers("", "X is -(1.5e2 - 25E-2)") == "-149.75");
  CHECK(answers("", "X is 1 / -4") == "-0.25");
  CHECK(answers("", "X = 0.5000000000000000000000000") == "0.5");
}

TEST_CASE("Each comparison holds for just its orders") {
  const std::string numbers = "n(1). n(2). n(3).";
  CHECK(answers(numbers, "n(X), X < 2") == "1");
  CHECK(answers(numbers, "n(X), X =< 2") == "1 2");
  CHECK(answers(numbers, "n(X), X > 2") == "3");
  CHECK(answers(numbers, "n(X), X >= 2") == "2 3");
  CHECK(answers(numbers, "n(X), X =:= 1 + 1") == "2");
  CHECK(answers(numbers, "n(X), X =\\= 2") == "1 3");
  CHECK(answers(numbers, "n(X), f(X) \\= f(1)") == "2 3");
}

TEST_CASE("A clause prints as it was written") {
  for (const char* text : {"1/3::e(B, -0.1); 2/3::e(B, 0) :- box(B).", "?::d(a); ?::d('It''s').",
                           "p(X) :- X is (1 + Y) * 2 - (Z - 3), X \\= a.", "größe(tür, 2)."}) {
    CHECK(reprinted(text) == text);
  }
  CHECK(reprinted("\xEF\xBB\xBF% comment\r\np(a,\xC2\xA0\"b\")\r.") == "p(a, b).");
}

TEST_CASE("Search is depth first and in file order") {
  const std::string graph = "e(a, b). e(b, c). e(a, d). r(X, X). r(X, Z) :- e(X, Y), r(Y, Z).";
  CHECK(answers(graph, "r(a, X)") == "a b c d");
  CHECK(answers("c(0). c(N) :- N > 0, M is N - 1, c(M).", "X = 10000, c(X)") == "10000");
}

TEST_CASE("A node takes one value in a proof") {
  CHECK(answers("0.5::coin(h); 0.5::coin(t).", "coin(A), coin(B), X = pair(A, B)") == "pair(h, h) pair(t, t)");
}

TEST_CASE("Runaway searches are stopped") {
  CHECK_THAT(refusal("p(X) :- p(X).", "p(X)"), Catch::Contains("t:1:") && Catch::Contains("steps"));
  CHECK_THAT(refusal("p(X) :- p(f(X, X)).", "p(X)"), Catch::Contains("steps"));
  CHECK_THAT(refusal("", "X = f(X)"), Catch::Contains("nested"));
  CHECK_THAT(refusal("p(" + std::string(100000, '(') + ").", "p(X)"), Catch::Contains("nested"));
  std::string sum = "X is 1";
  for (int i = 0; i < 1000; ++i) sum += " + 1";
  CHECK_THAT(refusal("", sum), Catch::Contains("nested"));
}

}  // namespace sortal::decide
