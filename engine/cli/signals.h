// SIGTERM, SIGINT and SIGUSR1 ask a run to stop. A second SIGINT ends it at once.
#pragma once

namespace sortal {

// Until search_begins(), there is nothing to save. So a run that does not stop within seconds, as when it waits for a
// pipe, is ended.
void catch_stop_signals();
void search_begins();

bool stop_signalled();

}  // namespace sortal
