/* 2 ranks x 2 threads under MPI_THREAD_MULTIPLE. Each thread does 5 Sendrecv of
 * 1000 B with the other rank (tag = thread number). Then thread 0 starts an Irecv
 * and an Isend of 2000 B (tag 9) and thread 1 completes them. */
#include <omp.h>
#include "common.h"

int main(int argc, char** argv) {
  static char out[2][2000], in[2][2000];
  static MPI_Request r[2];
  start(&argc, &argv, 2, MPI_THREAD_MULTIPLE);
#pragma omp parallel num_threads(2)
  {
    int t = omp_get_thread_num();
    for (int i = 0; i < 5; i++)
      MPI_Sendrecv(out[t], 1000, MPI_BYTE, 1 - rank, t, in[t], 1000, MPI_BYTE, 1 - rank, t, WORLD,
                   MPI_STATUS_IGNORE);
    if (t == 0) {
      MPI_Irecv(in[0], 2000, MPI_BYTE, 1 - rank, 9, WORLD, &r[0]);
      MPI_Isend(out[0], 2000, MPI_BYTE, 1 - rank, 9, WORLD, &r[1]);
    }
#pragma omp barrier
    if (t == 1) MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  }
  MPI_Finalize();
}
