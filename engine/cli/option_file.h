// Options from a file, one a line: "name = value", or the name of a switch alone.
#pragma once

#include <boost/program_options/parsers.hpp>

namespace sortal {

// If --options is among them, adds those of its file that the command line does not give. Throws UsageError.
void add_options_from_file(boost::program_options::parsed_options& parsed);

}  // namespace sortal
