/* Rank 2 has three times the others' work in "forces". "integrate" is longer, but even. */
#include <mpi.h>

#include "work.h"

static double sum_energy(double energy) {
  tracewind_phase_begin("energy");
  MPI_Allreduce(MPI_IN_PLACE, &energy, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  tracewind_phase_end();
  return energy;
}

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int step = 0; step < 8; ++step) {
    work("integrate", 5e-3);
    work("forces", rank == 2 ? 9e-3 : 3e-3);
    sum_energy(step);
  }
  MPI_Finalize();
}
