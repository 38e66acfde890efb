// Reads an Input, whole or in batches, wherever its rows are.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "engine/api/sortal/sortal.h"
#include "engine/model/model.h"
#include "engine/table/batch_reader.h"
#include "engine/table/dataset.h"

namespace sortal {

int threads_of(const Control& control);
// Throws ReadStopped if the caller asks to stop.
void poll_stop(const Control& control);

// The input's options with the control's. The texts that mean missing are the model's, unless the input has its own.
ReadOptions reading_of(const Input& input, const Control& control, const Model* model = nullptr);

Dataset read_whole(const Input& input, const ReadOptions& options);
BatchSummary read_batches(const BatchReader& reader, const Input& input, const ReadOptions& options,
                          const BatchHandler& handler);

// What `compute` gave for each batch, in the order of the rows.
template <class Part>
struct BatchResults {
  // `compute` runs on several threads at once.
  BatchResults(const Model& model, const BatchReader& reader, const Input& input, const Control& control,
               const std::function<Part(const Batch&)>& compute) {
    std::mutex mutex;
    BatchHandler handler;
    handler.process = [&](const Batch& batch, int /*worker*/) {
      if (batch.table.rows() == 0) return std::string();
      Part part = compute(batch);
      const std::lock_guard lock(mutex);
      parts.emplace(batch.first_row, std::move(part));
      return std::string();
    };
    notes = read_batches(reader, input, reading_of(input, control, &model), handler).notes;
  }

  // Moves one member of every part into one vector.
  template <class Item>
  std::vector<Item> joined(std::vector<Item> Part::*member) {
    size_t size = 0;
    for (const auto& [row, part] : parts) size += (part.*member).size();
    std::vector<Item> whole;
    whole.reserve(size);
    for (auto& [row, part] : parts) {
      const std::vector<Item> piece = std::move(part.*member);
      whole.insert(whole.end(), piece.begin(), piece.end());
    }
    return whole;
  }

  std::map<uint64_t, Part> parts;  // By first row.
  std::vector<std::string> notes;
};

}  // namespace sortal
