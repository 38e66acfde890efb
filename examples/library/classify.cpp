// Finds the classes of the penguins, saves the model, and places two new birds.
#include <sortal/sortal.h>

#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

namespace {

void fit_and_save(const char* table, const char* model_file) {
  sortal::Input input(table);
  input.reading.describe = {"species"};
  input.reading.ignore = {"year"};
  const sortal::Fitted fitted = sortal::cluster(input, {.seed = 1});
  std::printf("%zu rows, %zu classes, %.1f bits\n", fitted.labels.size(), fitted.model.classes(), fitted.bits);
  fitted.model.save(model_file);
}

void place_new_birds(const char* model_file) {
  const std::vector<double> masses = {5600, 3300};
  const std::vector<double> bills = {NAN, 36.5};
  sortal::Columns birds;
  birds.add("island", std::vector<std::string>{"Biscoe", "Torgersen"});
  birds.add("body_mass_g", masses);
  birds.add("bill_length_mm", bills);

  const sortal::ClassModel model = sortal::ClassModel::load(model_file);
  const sortal::RowEstimates rows = model.predict(birds);
  const sortal::ColumnAnswers species = model.ask(birds, "species");
  for (size_t row = 0; row < rows.labels.size(); ++row) {
    std::printf("bird %zu: class %s;", row + 1, model.class_names()[rows.labels[row]].c_str());
    for (size_t value = 0; value < species.headings.size(); ++value) {
      std::printf(" %s %.2f", species.headings[value].c_str(), species.answers[row * species.headings.size() + value]);
    }
    std::printf("\n");
  }
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) {
    std::fputs("usage: classify penguins.csv MODEL.json\n", stderr);
    return 2;
  }
  try {
    fit_and_save(words[1], words[2]);
    place_new_birds(words[2]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "classify: %s\n", error.what());
    return 1;
  }
}
