// What the summary and the report say of classes that are made of several parts.
#include <catch2/catch.hpp>
#include <regex>

#include "engine/output/summary_text.h"
#include "engine/report/report.h"

namespace sortal {
namespace {

struct JoinedRooms {
  // Of the four parts that the rooms are given.
  explicit JoinedRooms(std::vector<Label> class_of, size_t max_classes = kMaxClasses) {
    Collective alone;
    const Dataset data = read_dataset({SORTAL_SOURCE_DIR "/examples/rooms/rooms.csv"}, {}, alone);
    const Shards rows(data.table, alone, 1);
    SearchOptions options;
    options.classes = 4;
    SearchResult found = search(rows, options);
    found.class_of = std::move(class_of);
    options.classes = 0;
    options.max_classes = max_classes;
    const FitResult result = conclude_fit(data, rows, options, std::move(found));
    summary = summary_text(data, result);
    page = report_html(data, result, {});
  }

  std::string summary;
  std::string page;
};

}  // namespace

TEST_CASE("joined classes are counted as classes, and their parts are told") {
  const JoinedRooms rooms({0, 1, 1, 1});
  for (const std::string& text : {rooms.summary, rooms.page}) {
    CHECK_THAT(text, Catch::Contains("The 2 classes are made of 4 parts") && !Catch::Contains("continuum"));
  }
  CHECK_THAT(rooms.summary, Catch::StartsWith("2 classes in 400 rows"));

  // A row's rival is the other class, and never a part.
  const size_t start = rooms.page.find("The least certain");
  const std::string list = rooms.page.substr(start, rooms.page.find("The most surprising") - start);
  const std::regex line(R"(>(\d)</td><td>([\d.]+)%</td><td>(\d)</td><td>([\d.]+)%)");
  size_t lines = 0;
  for (std::sregex_iterator match(list.begin(), list.end(), line), end; match != end; ++match, ++lines) {
    CHECK(std::stoi((*match)[1]) + std::stoi((*match)[3]) == 3);
    CHECK(std::stod((*match)[2]) + std::stod((*match)[4]) == Approx(100).margin(0.11));
  }
  CHECK(lines > 0);
}

TEST_CASE("several parts in one class are a continuum, unless one class was asked for") {
  const JoinedRooms found({0, 0, 0, 0});
  const JoinedRooms asked({0, 0, 0, 0}, 1);
  for (const auto text : {&JoinedRooms::summary, &JoinedRooms::page}) {
    CHECK_THAT(found.*text,
               Catch::Contains("The rows are one continuum: it takes 4 parts") && !Catch::Contains("No division"));
    CHECK_THAT(asked.*text, Catch::Contains("as was asked") && !Catch::Contains("continuum"));
  }
}

}  // namespace sortal
