/* Names the phases of a program for Tracewind, and chooses the part of it to record, in C and C++.
 *
 *     tracewind_phase_begin("halo");
 *     exchange();
 *     tracewind_phase_end();
 *
 * There is no library to link: the calls reach the recorder when `tracewind capture` has preloaded it, and
 * otherwise do nothing. */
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
void tracewind_recorder_start(void) __attribute__((weak, visibility("default")));
void tracewind_recorder_stop(void) __attribute__((weak, visibility("default")));
#define TRACEWIND_FIND_(type, function) function
#else
/* In position-dependent code the linker fixes a weak symbol at null, so the loader is asked instead. */
#define TRACEWIND_FIND_(type, function) __extension__(type) dlsym(NULL, #function)
#endif

/* An ELF note, which tells the recorder as the program starts that the program has the call. */
#define TRACEWIND_ANNOUNCE_(type)                                                      \
  __asm__(".pushsection .note.tracewind, \"a\", %note\n.balign 4\n.long 10, 0, " #type \
          "\n"                                                                         \
          ".asciz \"Tracewind\"\n.balign 4\n.popsection")

/* Begins a phase. The name is copied. Phases nest, and each belongs to the thread that began it. */
static __inline__ void tracewind_phase_begin(const char* name) {
  void (*begin)(const char*) = TRACEWIND_FIND_(void (*)(const char*), tracewind_recorder_phase_begin);
  if (begin) begin(name);
}

/* Ends the calling thread's innermost phase. */
static __inline__ void tracewind_phase_end(void) {
  void (*end)(void) = TRACEWIND_FIND_(void (*)(void), tracewind_recorder_phase_end);
  if (end) end();
}

/* Opens this rank's one window. A program that contains this call is not recorded until it makes it. */
static __inline__ void tracewind_record_start(void) {
  void (*start)(void) = TRACEWIND_FIND_(void (*)(void), tracewind_recorder_start);
  TRACEWIND_ANNOUNCE_(1);
  if (start) start();
}

/* Closes the window for good. */
static __inline__ void tracewind_record_stop(void) {
  void (*stop)(void) = TRACEWIND_FIND_(void (*)(void), tracewind_recorder_stop);
  TRACEWIND_ANNOUNCE_(2);
  if (stop) stop();
}

#undef TRACEWIND_FIND_
#undef TRACEWIND_ANNOUNCE_

#ifdef __cplusplus
}
#endif

#endif
