#include <time.h>
#include <tracewind.h>

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Counts the thread's own time, so that a crowded machine does not change the work. */
static void work(const char* phase, double seconds) {
  tracewind_phase_begin(phase);
  const double end = cpu_seconds() + seconds;
  while (cpu_seconds() < end) {
  }
  tracewind_phase_end();
}
