// What the calls in tracewind.h reach.
#include "capture/recorder/threads.hpp"

extern "C" void tracewind_recorder_phase_begin(const char* name) {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->begin_phase(name);
}

extern "C" void tracewind_recorder_phase_end() {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->end_phase();
}

extern "C" void tracewind_recorder_start() {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->open_window();
}

extern "C" void tracewind_recorder_stop() {
  if (auto* thread = tracewind::recorder::recordable_thread()) thread->close_window();
}
