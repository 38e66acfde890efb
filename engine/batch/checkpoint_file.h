// The file that a stopped search resumes from: a line with the format's version, a length, a checksum and the content.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/base/errors.h"

namespace sortal {

inline constexpr const char* kCheckpointFile = "checkpoint.bin";

// How far a run has come.
struct RunProgress {
  std::vector<std::string> models;  // The other classifications of --average that are finished, as in model.json.
  std::string search;               // From state_to_bytes(); empty if the next search had not begun.
};

struct Checkpoint {
  std::string program;   // The version and the build that wrote it.
  std::string settings;  // The options that affect results.
  std::string data;      // The table's digest.
  RunProgress progress;
};

// A checkpoint that was cut short or changed, and so is of no use to any run.
struct DamagedCheckpoint : InputError {
  using InputError::InputError;
};

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint);

// Throws DamagedCheckpoint, or InputError for a file of another kind or another format.
Checkpoint read_checkpoint(const std::filesystem::path& path);

// The running program, for Checkpoint::program. Any change to the code may change the state or how a search goes on.
std::string program_identity();

}  // namespace sortal
