#include "engine/batch/combine_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/output/csv_line.h"
#include "engine/output/summary_json.h"
#include "engine/output/text_table.h"
#include "engine/output/wording.h"
#include "kernels/base/errors.h"

namespace sortal {
namespace {

struct Agreement {
  size_t runs_at_best = 0;
  size_t runs_with_its_k = 0;
  double mean_adjusted_rand_index = 0;
  double rows_agreed = 0;  // The share on which every run agrees.
};

Agreement agreement_of(const Combination& combination) {
  Agreement agreement;
  const ComparedRun& best = combination.runs[0];
  for (const ComparedRun& run : combination.runs) {
    agreement.runs_at_best += run.reached_best ? 1 : 0;
    agreement.runs_with_its_k += run.classes == best.classes ? 1 : 0;
    if (&run != &best) agreement.mean_adjusted_rand_index += run.adjusted_rand_index;
  }
  agreement.mean_adjusted_rand_index /= static_cast<double>(combination.others());
  const std::vector<uint32_t>& votes = combination.votes;
  agreement.rows_agreed = static_cast<double>(std::count(votes.begin(), votes.end(), combination.others())) /
                          static_cast<double>(votes.size());
  return agreement;
}

nlohmann::ordered_json combination_json(const Combination& combination) {
  const Agreement agreement = agreement_of(combination);
  nlohmann::ordered_json json;
  json["best"] = combination.runs[0].folder.string();
  json["runs_at_best"] = agreement.runs_at_best;
  json["mean_ari"] = agreement.mean_adjusted_rand_index;
  json["rows_agreed"] = agreement.rows_agreed;
  for (const ComparedRun& run : combination.runs) {
    nlohmann::ordered_json& item = json["runs"].emplace_back();
    item["folder"] = run.folder.string();
    item["seed"] = run.seed;
    item["k"] = run.classes;
    item["bits"] = run.bits;
    item["ari"] = run.adjusted_rand_index;
    item["stop_reason"] = run.stop_reason;
  }
  for (const ClassAgreement& group : combination.classes) {
    nlohmann::ordered_json& item = json["classes"].emplace_back();
    item["class"] = group.name;
    item["rows"] = group.rows;
    item["jaccard"] = group.jaccard;
  }
  return json;
}

std::string runs_table(const Combination& combination) {
  std::vector<std::vector<std::string>> lines = {{"Run", "Seed", "Classes", "Extra bits", "ARI with the best", "Stop"}};
  for (const ComparedRun& run : combination.runs) {
    lines.push_back({printable(run.folder.string(), 60), std::to_string(run.seed), grouped(run.classes),
                     grouped(run.bits - combination.runs[0].bits, 1), grouped(run.adjusted_rand_index, 3),
                     printable(run.stop_reason)});
  }
  return text_table("<>>>><", lines);
}

std::string doubtful_classes_table(std::vector<ClassAgreement> classes) {
  constexpr size_t kMostShown = 10;
  std::erase_if(classes, [](const ClassAgreement& group) { return group.jaccard >= 0.995; });
  if (classes.empty()) return "";
  std::stable_sort(classes.begin(), classes.end(), [](auto& a, auto& b) { return a.jaccard < b.jaccard; });
  classes.resize(std::min(classes.size(), kMostShown));
  std::vector<std::vector<std::string>> lines = {{"Class", "Rows", "Mean Jaccard index"}};
  for (const ClassAgreement& group : classes) {
    lines.push_back({printable(group.name), grouped(group.rows), grouped(group.jaccard, 2)});
  }
  return "\nThe best run's classes that the others find least well:\n" + text_table(">>>", lines);
}

void copy_into(OutputFile& target, const std::filesystem::path& path) {
  std::ifstream source(path, std::ios::binary);
  std::string buffer(size_t{1} << 20, '\0');
  while (source.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    target.write({buffer.data(), static_cast<size_t>(source.gcount())});
  }
  if (!source.eof()) throw InputError(fmt::format("cannot read {}", path.string()));
}

void write_agreement(OutputFile& file, const Combination& combination, int threads) {
  file.write("row,class,agreement\n");
  const auto format = [&](size_t begin, size_t end, CsvLines& lines) {
    for (size_t row = begin; row < end; ++row) {
      lines.integer(row + 1);
      lines.text(combination.classes[combination.labels[row]].name);
      lines.decimal(combination.votes[row] / static_cast<double>(combination.others()));
      lines.end_line();
    }
  };
  write_lines(combination.labels.size(), 3, threads, format, [&](std::string_view lines) { file.write(lines); });
}

}  // namespace

std::string combination_text(const Combination& combination) {
  const ComparedRun& best = combination.runs[0];
  const Agreement agreement = agreement_of(combination);
  std::string text = fmt::format("The best of {} runs is {}: {} and {} bits.\n\n{}\n", combination.runs.size(),
                                 printable(best.folder.string(), 200), counted(best.classes, "class", "classes"),
                                 grouped(best.bits, 1), runs_table(combination));
  text += fmt::format("{} of {} runs reached that length, and {} found that many classes.\n", agreement.runs_at_best,
                      combination.runs.size(), agreement.runs_with_its_k);
  text += fmt::format("Every run agrees on {} of the rows. The others' mean ARI with the best is {:.3f}.\n",
                      percent(agreement.rows_agreed, 1), agreement.mean_adjusted_rand_index);
  if (agreement.runs_at_best == 1) text += "More seeds or more effort may find a shorter message.\n";
  return text + doubtful_classes_table(combination.classes);
}

std::string combination_json_text(const Combination& combination) { return json_text(combination_json(combination)); }

void write_combination(ResultFolder& folder, const Combination& combination, int threads) {
  const std::filesystem::path& best = combination.runs[0].folder;
  for (const char* name : {"labels.csv", "model.json", "averaged.json", "profiles.csv", "classified.csv", "report.html",
                           "outcomes.csv", "tests.csv", "classification.csv"}) {
    if (std::filesystem::exists(best / name)) copy_into(folder.add(name), best / name);
  }
  write_agreement(folder.add("agreement.csv"), combination, threads);
  auto summary = nlohmann::ordered_json::parse(read_file(best / kSummaryFile));
  summary["combined"] = combination_json(combination);
  OutputFile& summary_file = folder.add(kSummaryFile);
  summary["run"] = folder.run();
  summary["files"] = folder.names();
  summary_file.write(json_text(summary));
  folder.commit();
}

}  // namespace sortal
