/* 2 ranks, MPI 4. A large-count Ssend of 40 B, a large-count Allgatherv of 4 and 8 B, and an Isendrecv from
 * any source, whose sender MPICH does not tell. */
#include "common.h"

int main(int argc, char** argv) {
  static int out[10], in[10];
  start(&argc, &argv, 2, 0);
#if MPI_VERSION >= 4
  MPI_Request request;
  if (rank == 0) MPI_Ssend_c(out, 10, MPI_INT, 1, 0, WORLD);
  if (rank == 1) MPI_Recv_c(in, 10, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 1}, MPI_INT, WORLD);
  MPI_Isendrecv(out, 1, MPI_INT, 1 - rank, 0, in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  MPI_Finalize();
}
