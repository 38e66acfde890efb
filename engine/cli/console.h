// What the program says: results on standard output, progress and warnings on standard error.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

namespace sortal {

using Figures = std::initializer_list<std::pair<const char*, double>>;

// Makes the standard streams safe to write to, though they be closed or their readers gone. Call it first.
void prepare_standard_streams();

// Throws SystemError if standard output cannot take the text. If its reader has left, the command may still save
// its files, but a second call throws BrokenPipe, so that an endless dialogue ends.
void print_result(std::string_view text);

// One line on standard error, unless the run is quiet.
void print_log(std::string_view line);
// A warning or an error is shown even in a quiet run.
void print_warning(std::string_view line);
void print_error(std::string_view line);

// Says that a CSV file has text with an apostrophe in front.
void warn_of_guarded_text();

// On a terminal, redraws one line, which the next text of any other kind erases. Elsewhere, logs a line now and then.
void print_progress(std::string_view line, Figures figures = {});

// As print_log(). A stream of JSON also gets the event's name and figures.
void print_event(std::string_view event, std::string_view line, Figures figures = {});

void set_quiet(bool quiet);
// Makes every line on standard error a JSON object.
void set_json_progress(bool json);

}  // namespace sortal
