/* Shared by the sample programs. */
#ifndef COMMON_H
#define COMMON_H
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tracewind.h>

/* PHASE("name", statements) wraps the statements in a named user region. */
#define PHASE(name, ...)         \
  do {                           \
    tracewind_phase_begin(name); \
    {                            \
      __VA_ARGS__;               \
    }                            \
    tracewind_phase_end();       \
  } while (0)

#define WORLD MPI_COMM_WORLD

static int rank, size;

static inline void start(int* argc, char*** argv, int ranks, int threaded) {
  int provided;
  if (threaded)
    MPI_Init_thread(argc, argv, threaded, &provided);
  else
    MPI_Init(argc, argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (ranks && size != ranks) {
    fprintf(stderr, "needs %d ranks\n", ranks);
    MPI_Abort(WORLD, 2);
  }
}

/* Stands in for computation without using a core. */
static inline void sleep_ms(double ms) {
  long ns = (long)(ms * 1e6);
  struct timespec t = {ns / 1000000000L, ns % 1000000000L};
  if (ns > 0)
    while (nanosleep(&t, &t)) {
    }
}
#endif
