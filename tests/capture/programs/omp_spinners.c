/* Each thread of each rank computes. With an argument, the teams have only one thread. */
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
#pragma omp parallel if (argc == 1)
  for (volatile int turn = 0; turn < 50000000; turn++) continue;
  MPI_Finalize();
  return 0;
}
