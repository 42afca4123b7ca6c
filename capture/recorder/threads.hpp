// The process's recorded threads: each starts at its first event, and ends with the thread or the recording.
#pragma once

#include "capture/recorder/thread.hpp"

namespace tracewind::recorder {

// The calling thread, or null if its next event is not to be recorded: nothing is being recorded, or the
// thread is inside a wrapped call already, as it is in a callback or when MPI uses its own interface.
Thread* recordable_thread();

// The calling thread wherever it is, or null if nothing is being recorded.
Thread* current_thread();

// Completes every thread's file and marks the part as whole.
void finish_recording();

}  // namespace tracewind::recorder
