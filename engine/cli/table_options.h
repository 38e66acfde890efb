// The options that say how to read a table, shared by all commands.
#pragma once

#include "engine/table/read_options.h"

namespace boost::program_options {
class options_description;
class variables_map;
}  // namespace boost::program_options

namespace sortal {

// How the file is written, and --missing, --id and --weights: all that a BatchReader uses.
void add_format_options(boost::program_options::options_description& options);
// Those, and the options that give columns their types and parts.
void add_table_options(boost::program_options::options_description& options);

// Works after either of the above. The caller sets `threads`, `stop` and `labels`.
ReadOptions table_options(const boost::program_options::variables_map& given);

}  // namespace sortal
