/* 2 ranks. Rank 0 sends 9 messages of 100 B (tags 0..8), and only tags 3..5 are recorded.
 * With an argument, rank 1 opens and closes its window one message later. */
#include "common.h"

int main(int argc, char** argv) {
  static char buffer[100];
  start(&argc, &argv, 2, 0);
  const int lag = argc > 1 ? rank : 0;
  tracewind_phase_begin("solve");
  for (int tag = 0; tag < 9; tag++) {
    if (tag == 3 + lag) tracewind_record_start();
    if (tag == 6 + lag) tracewind_record_stop();
    if (rank == 0) MPI_Send(buffer, 100, MPI_BYTE, 1, tag, WORLD);
    if (rank == 1) MPI_Recv(buffer, 100, MPI_BYTE, 0, tag, WORLD, MPI_STATUS_IGNORE);
  }
  tracewind_phase_end();
  MPI_Finalize();
}
