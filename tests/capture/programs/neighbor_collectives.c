/* 4 ranks on a periodic ring. Neighbor_allgather (100 B per neighbour),
 * Neighbor_alltoall (200 B) and Ineighbor_alltoall (300 B), once each. */
#include "common.h"

int main(int argc, char** argv) {
  static int a[150], b[150];
  MPI_Comm ring;
  MPI_Request r;
  start(&argc, &argv, 4, 0);
  MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){1}, 0, &ring);
  MPI_Neighbor_allgather(a, 25, MPI_INT, b, 25, MPI_INT, ring);
  MPI_Neighbor_alltoall(a, 50, MPI_INT, b, 50, MPI_INT, ring);
  MPI_Ineighbor_alltoall(a, 75, MPI_INT, b, 75, MPI_INT, ring, &r);
  MPI_Wait(&r, MPI_STATUS_IGNORE);
  MPI_Comm_free(&ring);
  MPI_Finalize();
}
