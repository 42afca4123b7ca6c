/* Each rank polls for a message that it sends to itself only afterwards.
 * "tight": 1,000,000 failed polls of four kinds in turn, and the test that succeeds.
 * "working": 20 failed tests with 2 ms of CPU time between them. "sleeping": the same with sleep.
 * "interrupted": a failed test, 2 ms of work, then the send. */
#include "common.h"

static MPI_Request request;
static int sent, received, done;

static double cpu_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void work_ms(double ms) {
  for (const double end = cpu_ms() + ms; cpu_ms() < end;) {
  }
}

static void post(void) { MPI_Irecv(&received, 1, MPI_INT, rank, 0, WORLD, &request); }
static void test(void) { MPI_Test(&request, &done, MPI_STATUS_IGNORE); }

static void finish(void) {
  MPI_Ssend(&sent, 1, MPI_INT, rank, 0, WORLD);
  test();
}

static void tight(void) {
  MPI_Request none = MPI_REQUEST_NULL;
  for (int i = 0; i < 250000; i++) {
    test();
    MPI_Iprobe(rank, 1, WORLD, &done, MPI_STATUS_IGNORE);
    MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Testall(1, &none, &done, MPI_STATUSES_IGNORE);
  }
}

static void with_pauses(void (*pause_ms)(double)) {
  test();
  for (int i = 1; i < 20; i++) pause_ms(2), test();
}

int main(int argc, char** argv) {
  start(&argc, &argv, 0, 0);
  PHASE("tight", post(); tight(); finish());
  PHASE("working", post(); with_pauses(work_ms); finish());
  PHASE("sleeping", post(); with_pauses(sleep_ms); finish());
  PHASE("interrupted", post(); test(); work_ms(2); finish());
  MPI_Finalize();
}
