// The whole of `sortal decide` for a theory or a diagram: paths and options in, text out.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/decide/session/options.h"

namespace sortal::decide {

enum class Format { kText, kJson };  // JSON is one line for each answer.

// Throws InputError and UsageError. One thread at a time may use it.
class Session {
 public:
  // Loads the problem, solves it, and applies the file of reports if there is one.
  explicit Session(const DecideOptions& options);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  const std::vector<std::string>& warnings() const;
  // All that the options ask for, at the present belief.
  std::string summary(Format format);
  // The same as one self-contained page, with drawings.
  std::string html();
  // Replies to each report(...), situation(...) and why(...) in the text. Errors name `source` and count lines from
  // `first_line`. A term that is refused changes nothing, and the session can go on.
  std::string feed(std::string_view text, Format format, const std::string& source = "<input>", size_t first_line = 1);

  // One stage at the present belief.
  std::string bifxml() const;
  std::string graphviz() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sortal::decide
