/* Names the phases of a program for Tracewind, in C and C++.
 *
 *     tracewind_phase_begin("halo");
 *     exchange();
 *     tracewind_phase_end();
 *
 * Phases nest, and each belongs to the thread that began it. There is no library to link: the calls reach the
 * recorder when `tracewind capture` has preloaded it, and otherwise do nothing. */
#ifndef TRACEWIND_H
#define TRACEWIND_H

#ifndef __PIC__
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __PIC__

void tracewind_recorder_phase_begin(const char* name) __attribute__((weak, visibility("default")));
void tracewind_recorder_phase_end(void) __attribute__((weak, visibility("default")));

/* Begins a phase. The name is copied. */
static __inline__ void tracewind_phase_begin(const char* name) {
  if (tracewind_recorder_phase_begin) tracewind_recorder_phase_begin(name);
}

/* Ends the calling thread's innermost phase. */
static __inline__ void tracewind_phase_end(void) {
  if (tracewind_recorder_phase_end) tracewind_recorder_phase_end();
}

#else /* In position-dependent code the linker fixes a weak symbol at null, so the loader is asked instead. \
       */

static __inline__ void tracewind_phase_begin(const char* name) {
  void (*begin)(const char*) =
      __extension__(void (*)(const char*)) dlsym(NULL, "tracewind_recorder_phase_begin");
  if (begin) begin(name);
}

static __inline__ void tracewind_phase_end(void) {
  void (*end)(void) = __extension__(void (*)(void)) dlsym(NULL, "tracewind_recorder_phase_end");
  if (end) end();
}

#endif

#ifdef __cplusplus
}
#endif

#endif
