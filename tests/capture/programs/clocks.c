/* Each rank uses 50 ms of CPU time in the phase "spin", then sleeps 50 ms in the phase "sleep". */
#include "common.h"

static double cpu_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void spin_ms(double ms) {
  for (const double end = cpu_ms() + ms; cpu_ms() < end;) continue;
}

int main(int argc, char** argv) {
  start(&argc, &argv, 0, 0);
  MPI_Barrier(WORLD);
  PHASE("spin", spin_ms(50));
  PHASE("sleep", sleep_ms(50));
  MPI_Finalize();
}
