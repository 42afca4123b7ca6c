/* 4 ranks. To the next rank: 10 Sendrecv of 256 KiB (tag 1), then 5
 * Sendrecv_replace of 1000 B (tag 2). Last, one 16 B Sendrecv to itself (tag 3). */
#include "common.h"
static char a[262144], b[262144];

int main(int argc, char** argv) {
  start(&argc, &argv, 4, 0);
  int next = (rank + 1) % size, prev = (rank + size - 1) % size;
  for (int i = 0; i < 10; i++)
    MPI_Sendrecv(a, sizeof a, MPI_BYTE, next, 1, b, sizeof b, MPI_BYTE, prev, 1, WORLD, MPI_STATUS_IGNORE);
  for (int i = 0; i < 5; i++)
    MPI_Sendrecv_replace(a, 1000, MPI_BYTE, next, 2, prev, 2, WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(a, 16, MPI_BYTE, rank, 3, b, 16, MPI_BYTE, rank, 3, WORLD, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
