/* Polls with a little work between the polls, for a message that the rank sends itself afterwards.
 * The arguments are the nanoseconds of work in a turn, and the number of turns.
 * Prints the CPU nanoseconds that all the work takes, measured without the polls. */
#include "common.h"

enum { BATCH = 1000 };

static volatile double result = 1;

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Each step needs the one before, so its pace depends little on what else the core does. */
static void work(long steps) {
  double value = result;
  for (long step = 0; step < steps; step++) value = 1 + 1 / value;
  result = value;
}

static double work_ns(long steps, long turns) {
  const double start_ns = cpu_ns();
  for (long turn = 0; turn < turns; turn++) work(steps);
  return cpu_ns() - start_ns;
}

int main(int argc, char** argv) {
  start(&argc, &argv, 1, 0);
  const long steps = (long)(atof(argv[1]) * BATCH * BATCH / work_ns(BATCH, BATCH));
  const long turns = atol(argv[2]);
  printf("%.0f\n", work_ns(steps, turns));

  MPI_Request request;
  int done;
  MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, WORLD, &request);
  for (long turn = 0; turn < turns; turn++) {
    work(steps);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
