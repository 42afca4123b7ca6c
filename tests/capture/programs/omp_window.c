/* Three parallel regions of 2 threads, each thread with a task that exchanges a message with the other rank.
 * The window opens inside the first region and closes inside the second. */
#include <omp.h>

#include "common.h"

static void region(int step, void (*edge)(void)) {
#pragma omp parallel num_threads(2)
  {
    const int tag = (2 * step) + omp_get_thread_num();
#pragma omp master
    if (edge) edge();
#pragma omp barrier
#pragma omp task if (0)
    {
      int value = 0;
      MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, tag, 1 - rank, tag, WORLD, MPI_STATUS_IGNORE);
    }
  }
}

static void open_window(void) { tracewind_record_start(); }
static void close_window(void) { tracewind_record_stop(); }

int main(int argc, char** argv) {
  start(&argc, &argv, 2, MPI_THREAD_MULTIPLE);
  region(0, open_window);
  region(1, close_window);
  region(2, NULL);
  MPI_Finalize();
  return 0;
}
