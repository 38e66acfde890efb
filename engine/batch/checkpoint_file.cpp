#include "engine/batch/checkpoint_file.h"

#include <fmt/core.h>

#include "engine/batch/digest.h"
#include "engine/system/files.h"
#include "engine/system/version.h"
#include "engine/table/agreement.h"

namespace sortal {
namespace {

constexpr std::string_view kKind = "sortal checkpoint ";
constexpr std::string_view kFirstLine = "sortal checkpoint 1\n";

std::string header_for(std::string_view content) {
  return fmt::format("{}{:020} {}\n", kFirstLine, content.size(), digest_of(content));
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
  MessageWriter writer;
  for (const std::string* text :
       {&checkpoint.program, &checkpoint.settings, &checkpoint.data, &checkpoint.progress.search}) {
    writer.put(*text);
  }
  writer.put(checkpoint.progress.models);
  const std::string content = writer.take();
  write_file(path, header_for(content) + content);
}

Checkpoint read_checkpoint(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  if (!kFirstLine.starts_with(bytes.substr(0, kFirstLine.size()))) {
    throw InputError(fmt::format(
        "{} is {}", path.string(),
        bytes.starts_with(kKind) ? "a checkpoint of another version of Sortal" : "not a checkpoint of Sortal"));
  }
  const size_t header_size = header_for("").size();
  if (bytes.size() < header_size ||
      bytes.size() - header_size < std::strtoull(&bytes[kFirstLine.size()], nullptr, 10)) {
    throw DamagedCheckpoint(fmt::format("the checkpoint {} is cut short, at {} bytes", path.string(), bytes.size()));
  }
  const std::string_view content = std::string_view(bytes).substr(header_size);
  if (!bytes.starts_with(header_for(content))) {
    throw DamagedCheckpoint(fmt::format("the checkpoint {} is damaged: its checksum is wrong", path.string()));
  }
  MessageReader reader(content);
  Checkpoint checkpoint;
  for (std::string* text : {&checkpoint.program, &checkpoint.settings, &checkpoint.data, &checkpoint.progress.search}) {
    *text = reader.get<std::string>();
  }
  checkpoint.progress.models = reader.get<std::vector<std::string>>();
  return checkpoint;
}

std::string program_identity() {
  static const std::string kBuild = digest_of(read_file("/proc/self/exe")).substr(8, 16);
  return fmt::format("{}, build {}", version(), kBuild);
}

}  // namespace sortal
