/* 8 ranks on a periodic 4 x 2 grid, 10 steps. Per step and rank: 4096 B to the
 * left and right, 2048 B up and down (the same peer), then an 8 B Allreduce. */
#include "common.h"
static double out[4][512], in[4][512];

__attribute__((noinline)) void exchange(void) {
  int x = rank % 4, y = rank / 4;
  int peer[4] = {y * 4 + (x + 3) % 4, y * 4 + (x + 1) % 4, (rank + 4) % 8, (rank + 4) % 8};
  MPI_Request r[8];
  for (int d = 0; d < 4; d++) MPI_Irecv(in[d], d < 2 ? 512 : 256, MPI_DOUBLE, peer[d], d ^ 1, WORLD, &r[d]);
  for (int d = 0; d < 4; d++) MPI_Isend(out[d], d < 2 ? 512 : 256, MPI_DOUBLE, peer[d], d, WORLD, &r[4 + d]);
  MPI_Waitall(8, r, MPI_STATUSES_IGNORE);
}

__attribute__((noinline)) void compute(void) { sleep_ms(2); }
__attribute__((noinline)) void residual(void) {
  double a = 1, b;
  MPI_Allreduce(&a, &b, 1, MPI_DOUBLE, MPI_SUM, WORLD);
}

int main(int argc, char** argv) {
  start(&argc, &argv, 8, 0);
  for (int i = 0; i < 10; i++) {
    exchange();
    compute();
    residual();
  }
  MPI_Finalize();
}
