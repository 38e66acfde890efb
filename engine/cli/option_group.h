// Options that --help lists under one title.
#pragma once

#include <boost/program_options/options_description.hpp>

namespace sortal {

inline boost::program_options::options_description option_group(const char* title) {
  constexpr unsigned kHelpWidth = 120;
  return {title, kHelpWidth};
}

}  // namespace sortal
