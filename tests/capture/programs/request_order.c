/* 2 ranks. Rank 0 starts three 4 B Isends (tags 0, 1, 2) and waits for them in
 * reverse order. Then both ranks call Comm_idup and wait for it. */
#include "common.h"

int main(int argc, char** argv) {
  int x[3] = {0};
  MPI_Request r[3];
  MPI_Comm c;
  start(&argc, &argv, 2, 0);
  if (rank == 0) {
    for (int i = 0; i < 3; i++) MPI_Isend(&x[i], 1, MPI_INT, 1, i, WORLD, &r[i]);
    for (int i = 2; i >= 0; i--) MPI_Wait(&r[i], MPI_STATUS_IGNORE);
  } else
    for (int i = 0; i < 3; i++) MPI_Recv(x, 1, MPI_INT, 0, i, WORLD, MPI_STATUS_IGNORE);
  MPI_Comm_idup(WORLD, &c, r);
  MPI_Wait(r, MPI_STATUS_IGNORE);
  MPI_Finalize();
}
