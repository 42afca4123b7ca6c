/* Calls Open MPI's Fortran bindings as a Fortran compiler would: for everything, or with an argument only for
 * the barrier. */
#include <mpi.h>

void mpi_init_(MPI_Fint* error);
void mpi_barrier_(MPI_Fint* comm, MPI_Fint* error);
void mpi_finalize_(MPI_Fint* error);

int main(int argc, char** argv) {
  MPI_Fint error;
  const int mixed = argc > 1;
  if (mixed)
    MPI_Init(&argc, &argv);
  else
    mpi_init_(&error);
  MPI_Fint world = MPI_Comm_c2f(MPI_COMM_WORLD);
  mpi_barrier_(&world, &error);
  if (mixed)
    MPI_Finalize();
  else
    mpi_finalize_(&error);
}
