// The limits of a process on memory and on tasks, as they bear on its threads.
#pragma once

namespace sortal {

// As many of the wanted threads as can start now and leave room for the work, and at least the caller's own.
// OpenMP ends the whole process if a thread does not start, so it must never be asked for more.
int startable_threads(int wanted);

}  // namespace sortal
