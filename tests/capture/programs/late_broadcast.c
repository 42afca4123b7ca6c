/* 4 ranks, 10 rounds. After a barrier the root, rank 2, works 20 ms before a Bcast
 * of 1024 B, so every other rank waits 10 x 20 ms there. */
#include "common.h"
int main(int argc, char** argv) {
  static char buf[1024];
  start(&argc, &argv, 4, 0);
  for (int i = 0; i < 10; i++) {
    MPI_Barrier(WORLD);
    if (rank == 2) PHASE("work", sleep_ms(20));
    MPI_Bcast(buf, 1024, MPI_BYTE, 2, WORLD);
  }
  MPI_Finalize();
}
