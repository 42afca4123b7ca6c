/* In each of a few steps, every rank exchanges a large block with both its neighbours on a ring. */
#include <mpi.h>

enum { STEPS = 8, BLOCK_BYTES = 250000 };

int main(int argc, char** argv) {
  static char sent[BLOCK_BYTES];
  static char received[2][BLOCK_BYTES];
  int rank;
  int ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int neighbours[2] = {(rank + 1) % ranks, (rank + ranks - 1) % ranks};
  for (int step = 0; step < STEPS; ++step) {
    MPI_Request requests[4];
    for (int side = 0; side < 2; ++side) {
      MPI_Irecv(received[side], BLOCK_BYTES, MPI_BYTE, neighbours[side], 0, MPI_COMM_WORLD, &requests[side]);
      MPI_Isend(sent, BLOCK_BYTES, MPI_BYTE, neighbours[side], 0, MPI_COMM_WORLD, &requests[2 + side]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Finalize();
}
