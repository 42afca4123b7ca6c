/* 2 ranks. 10 round trips at each of 8 B, 1 KiB, 64 KiB, 1 MiB (tags 0..3). */
#include "common.h"
static char buf[1 << 20];

int main(int argc, char** argv) {
  const int bytes[] = {8, 1024, 65536, 1 << 20};
  start(&argc, &argv, 2, 0);
  for (int s = 0; s < 4; s++)
    for (int i = 0; i < 10; i++) {
      if (rank == 0) MPI_Send(buf, bytes[s], MPI_BYTE, 1, s, WORLD);
      /* The receive always offers 1 MiB, whatever arrives. */
      MPI_Recv(buf, sizeof buf, MPI_BYTE, 1 - rank, s, WORLD, MPI_STATUS_IGNORE);
      if (rank == 1) MPI_Send(buf, bytes[s], MPI_BYTE, 0, s, WORLD);
    }
  MPI_Finalize();
}
