/* 2 ranks, 10 rounds. After a barrier rank 0 works 20 ms before it sends 1024 B,
 * so rank 1 waits 10 x 20 ms in MPI_Recv. */
#include "common.h"
int main(int argc, char** argv) {
  static char buf[1024];
  start(&argc, &argv, 2, 0);
  for (int i = 0; i < 10; i++) {
    MPI_Barrier(WORLD);
    if (rank == 0) {
      PHASE("work", sleep_ms(20));
      MPI_Send(buf, 1024, MPI_BYTE, 1, 0, WORLD);
    } else
      MPI_Recv(buf, 1024, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
