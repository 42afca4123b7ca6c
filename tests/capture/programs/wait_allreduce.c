/* 4 ranks, 10 rounds. Rank r works r * 10 ms before an 8 B Allreduce, so it waits
 * 10 x (3 - r) * 10 ms there. */
#include "common.h"
int main(int argc, char** argv) {
  double a = 1, b;
  start(&argc, &argv, 4, 0);
  MPI_Barrier(WORLD);
  for (int i = 0; i < 10; i++) {
    PHASE("work", sleep_ms(rank * 10));
    MPI_Allreduce(&a, &b, 1, MPI_DOUBLE, MPI_SUM, WORLD);
  }
  MPI_Finalize();
}
