// The table of commands, in the order of the help.
#include "engine/cli/command.h"

#define SORTAL_COMMAND(name)         \
  [] {                               \
    extern Command name##_command(); \
    return name##_command();         \
  }()

namespace sortal {

std::vector<Command> commands() {
  // clang-format off
  return {
      // Finding classes.
      SORTAL_COMMAND(fit),
      SORTAL_COMMAND(learn),
      SORTAL_COMMAND(update),
      SORTAL_COMMAND(score),
      SORTAL_COMMAND(odds),
      SORTAL_COMMAND(combine),

      // Using a model.
      SORTAL_COMMAND(predict),
      SORTAL_COMMAND(ask),
      SORTAL_COMMAND(impute),
      SORTAL_COMMAND(sample),

      // Studying the classes.
      SORTAL_COMMAND(tree),
      SORTAL_COMMAND(hierarchy),
      SORTAL_COMMAND(criteria),
      SORTAL_COMMAND(bootstrap),

      // Tables and benchmarks.
      SORTAL_COMMAND(inspect),
      SORTAL_COMMAND(bench),

      // Deciding.
      SORTAL_COMMAND(decide),
      SORTAL_COMMAND(facts),
  };
  // clang-format on
}

}  // namespace sortal
