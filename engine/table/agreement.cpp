#include "engine/table/agreement.h"

#include "engine/table/read_options.h"
#include "kernels/base/errors.h"

namespace sortal {

void together(Collective& collective, const std::function<void()>& work) {
  if (collective.size() == 1) return work();
  std::string failure;  // A letter for the type, then the message.
  try {
    work();
  } catch (const InputError& error) {
    failure = std::string("I") + error.what();
  } catch (const UsageError& error) {
    failure = std::string("U") + error.what();
  } catch (const ReadStopped&) {
    failure = "R";
  } catch (const std::exception& error) {
    failure = std::string("S") + error.what();
  }
  failure = first_text(collective, std::move(failure));
  if (failure.empty()) return;
  if (failure[0] == 'I') throw InputError(failure.substr(1));
  if (failure[0] == 'U') throw UsageError(failure.substr(1));
  if (failure[0] == 'R') throw ReadStopped();
  throw SystemError(failure.substr(1));
}

std::string first_text(Collective& collective, std::string text) {
  for (std::string& part : collective.all_gather(std::move(text))) {
    if (!part.empty()) return std::move(part);
  }
  return {};
}

}  // namespace sortal
