/* A ring that blocks on its halo before it starts on the interior, which does not need it. */
#include <mpi.h>

#include "work.h"

enum { kBytes = 4000000 };
static char sent[kBytes], received[kBytes];

static void exchange_halo(int left, int right) {
  tracewind_phase_begin("halo");
  MPI_Sendrecv(sent, kBytes, MPI_CHAR, right, 0, received, kBytes, MPI_CHAR, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  tracewind_phase_end();
}

int main(int argc, char** argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int step = 0; step < 8; ++step) {
    exchange_halo((rank + ranks - 1) % ranks, (rank + 1) % ranks);
    work("interior", 6e-3);
  }
  MPI_Finalize();
}
