// What the calls in tracewind.h reach.
#include "capture/recorder/threads.hpp"

extern "C" void tracewind_recorder_phase_begin(const char* name) {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->begin_phase(name);
}

extern "C" void tracewind_recorder_phase_end() {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->end_phase();
}
