/* 2 ranks. argv[1] round trips of 8 B; prints the time per round trip. With
 * argv[2], rank 1 kills itself (SIGKILL) after that many round trips. */
#include <signal.h>
#include "common.h"
int main(int argc, char** argv) {
  double x = 0;
  start(&argc, &argv, 2, 0);
  int n = argc > 1 ? atoi(argv[1]) : 1000, die = argc > 2 ? atoi(argv[2]) : -1;
  MPI_Barrier(WORLD);
  double t0 = MPI_Wtime();
  for (int i = 0; i < n; i++) {
    if (rank == 1 && i == die) raise(SIGKILL);
    if (rank == 0) MPI_Send(&x, 1, MPI_DOUBLE, 1, 0, WORLD);
    MPI_Recv(&x, 1, MPI_DOUBLE, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&x, 1, MPI_DOUBLE, 0, 0, WORLD);
  }
  if (rank == 0) printf("%.0f ns per round trip\n", (MPI_Wtime() - t0) / n * 1e9);
  MPI_Finalize();
}
