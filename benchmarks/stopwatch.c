// Preloaded into a real run, it notes when MPI_Init returns and MPI_Finalize is entered: the ends of
// elapsed_ns.
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static long long started_ns;

static long long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int MPI_Init(int* argc, char*** argv) {
  const int status = PMPI_Init(argc, argv);
  started_ns = now_ns();
  return status;
}

int MPI_Finalize(void) {
  fprintf(stderr, "stopwatch %lld %lld\n", started_ns, now_ns());
  return PMPI_Finalize();
}
