/* 2 ranks x 2 threads, MPI called from tasks on any thread (MPI_THREAD_SERIALIZED:
 * a chain of depend clauses orders them). 6 steps of three tasks: 2 ms of work,
 * Irecv + Isend of 4000 B (tag = step), Waitall. */
#include "common.h"
int main(int argc, char** argv) {
  static int out[1000], in[1000];
  static MPI_Request r[2];
  int chain = 0;
  start(&argc, &argv, 2, MPI_THREAD_SERIALIZED);
#pragma omp parallel num_threads(2)
  {
#pragma omp single
    for (int step = 0; step < 6; step++) {
#pragma omp task depend(inout : chain)
      sleep_ms(2);
#pragma omp task depend(inout : chain)
      {
        MPI_Irecv(in, 1000, MPI_INT, 1 - rank, step, WORLD, &r[0]);
        MPI_Isend(out, 1000, MPI_INT, 1 - rank, step, WORLD, &r[1]);
      }
#pragma omp task depend(inout : chain)
      MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
    }
  }
  MPI_Finalize();
  return chain;
}
