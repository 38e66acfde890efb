#include "kernels/base/option_spelling.h"

#include <fmt/core.h>

#include <utility>

namespace sortal {
namespace {

auto& option_spelling() {
  static std::function<std::string(std::string_view, std::string_view)> spelling;
  return spelling;
}

}  // namespace

std::string spelled(std::string_view option, std::string_view value) {
  if (option_spelling()) return option_spelling()(option, value);
  return fmt::format("--{}{}{}", option, value.empty() ? "" : " ", value);
}

void set_option_spelling(std::function<std::string(std::string_view, std::string_view)> spelling) {
  option_spelling() = std::move(spelling);
}

}  // namespace sortal
