/* One rank prints the monotonic clock, in nanoseconds, after each of 2,000 barriers in quick succession. */
#include "common.h"

enum { BARRIERS = 2000 };

int main(int argc, char** argv) {
  static struct timespec after[BARRIERS];
  start(&argc, &argv, 1, 0);
  for (int i = 0; i < BARRIERS; i++) {
    if (i % 500 == 0) sleep_ms(15);
    MPI_Barrier(WORLD);
    clock_gettime(CLOCK_MONOTONIC, &after[i]);
  }
  for (int i = 0; i < BARRIERS; i++) printf("%ld%09ld\n", after[i].tv_sec, after[i].tv_nsec);
  MPI_Finalize();
}
