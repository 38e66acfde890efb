#include "engine/cli/checkpoints.h"

#include <fmt/core.h>

#include "engine/cli/console.h"
#include "engine/output/wording.h"
#include "search/state_bytes.h"

namespace sortal {

Checkpoints::Checkpoints(const std::filesystem::path& folder, std::string settings, double interval, bool overwrite)
    : path_(folder / kCheckpointFile), settings_(std::move(settings)), interval_(interval), overwrite_(overwrite) {
  if (std::error_code error; !std::filesystem::exists(path_, error)) return;
  try {
    found_ = read_checkpoint(path_);
  } catch (const DamagedCheckpoint& damage) {
    print_warning(fmt::format("{}; starting from the beginning", damage.what()));
    return;
  } catch (const InputError& error) {
    refuse(error.what());
    return;
  }
  if (found_->program != program_identity()) {
    refuse(fmt::format("the checkpoint {} is from another version of Sortal ({}; this is {})", path_.string(),
                       found_->program, program_identity()));
  } else if (found_->settings != settings_) {
    refuse(fmt::format("the checkpoint {} is from a run with other options ({})", path_.string(),
                       printable(found_->settings, 500)));
  }
}

void Checkpoints::refuse(const std::string& reason) {
  if (!overwrite_) throw UsageError(reason + "; choose another folder, or add --overwrite to start from the beginning");
  print_warning(reason + "; starting from the beginning");
  found_.reset();
}

RunProgress Checkpoints::resume(std::function<std::string()> data_digest) {
  data_digest_ = std::move(data_digest);
  if (found_ && found_->data != data_digest_()) {
    refuse(fmt::format("the checkpoint {} is from a run on other data", path_.string()));
  }
  if (!found_) return {};
  tried_ = written_ = true;
  print_event("resume", fmt::format("Resuming from {}", path_.string()));
  finished_ = found_->progress.models;
  return std::move(found_->progress);
}

void Checkpoints::keep(const SearchState& state) {
  kept_ = state;
  tried_ = false;
  write_if_due();
}

void Checkpoints::keep_finished(std::string model) {
  finished_.push_back(std::move(model));
  kept_.reset();
  tried_ = false;
  write_if_due();
}

void Checkpoints::write_if_due() {
  if (!tried_ && since_write_.seconds() >= interval_) write();
}

bool Checkpoints::write() {
  if (std::exchange(tried_, true)) return written_;
  const Stopwatch watch;
  try {
    write_checkpoint(path_,
                     {program_identity(), settings_, data_digest_(), {finished_, kept_ ? state_to_bytes(*kept_) : ""}});
    written_ = true;
    print_event("checkpoint", fmt::format("Saved {}", path_.string()), {{"seconds", watch.seconds()}});
  } catch (const std::runtime_error& error) {
    written_ = false;
    print_warning(fmt::format("{}; going on without this checkpoint", error.what()));
  }
  since_write_ = Stopwatch();
  return written_;
}

void Checkpoints::remove() const {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace sortal
