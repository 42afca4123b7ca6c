/* 4 ranks, root 1, block sizes as in collectives.c. "each": all 17 nonblocking
 * collectives, each waited for at once. "overlap": Iallreduce (8000 B) and Ibcast
 * (4000 B) in flight over a 5 ms sleep, completed in reverse order. "polled": an
 * Ibarrier that rank 3 joins 5 ms late, completed by MPI_Test. */
#include "common.h"
static int a[4096], b[4096], c[1000];
enum { N = 25, ROOT = 1 };
#define W(call)                      \
  do {                               \
    call;                            \
    MPI_Wait(&r, MPI_STATUS_IGNORE); \
  } while (0)

int main(int argc, char** argv) {
  int cnt[4], dsp[4], sc[4], rc[4], wide[4], bytes[4], f;
  MPI_Datatype ty[4];
  MPI_Request r, q;
  start(&argc, &argv, 4, 0);
  for (int j = 0; j < 4; j++) {
    cnt[j] = (j + 1) * N;
    dsp[j] = j * 100;
    wide[j] = j * 500;
    bytes[j] = j * 2000;
    ty[j] = MPI_INT;
    sc[j] = (rank + 1) * 100 + j * 10;
    rc[j] = (j + 1) * 100 + rank * 10;
  }
  PHASE("each", W(MPI_Ibarrier(WORLD, &r)); W(MPI_Ibcast(a, N, MPI_INT, ROOT, WORLD, &r));
        W(MPI_Ireduce(a, b, N, MPI_INT, MPI_SUM, ROOT, WORLD, &r));
        W(MPI_Iallreduce(a, b, N, MPI_INT, MPI_SUM, WORLD, &r));
        W(MPI_Igather(a, N, MPI_INT, b, N, MPI_INT, ROOT, WORLD, &r));
        W(MPI_Igatherv(a, cnt[rank], MPI_INT, b, cnt, dsp, MPI_INT, ROOT, WORLD, &r));
        W(MPI_Iscatter(b, N, MPI_INT, a, N, MPI_INT, ROOT, WORLD, &r));
        W(MPI_Iscatterv(b, cnt, dsp, MPI_INT, a, cnt[rank], MPI_INT, ROOT, WORLD, &r));
        W(MPI_Iallgather(a, N, MPI_INT, b, N, MPI_INT, WORLD, &r));
        W(MPI_Iallgatherv(a, cnt[rank], MPI_INT, b, cnt, dsp, MPI_INT, WORLD, &r));
        W(MPI_Ialltoall(a, N, MPI_INT, b, N, MPI_INT, WORLD, &r));
        W(MPI_Ialltoallv(a, sc, wide, MPI_INT, b, rc, wide, MPI_INT, WORLD, &r));
        W(MPI_Ialltoallw(a, sc, bytes, ty, b, rc, bytes, ty, WORLD, &r));
        W(MPI_Ireduce_scatter(a, b, cnt, MPI_INT, MPI_SUM, WORLD, &r));
        W(MPI_Ireduce_scatter_block(a, b, N, MPI_INT, MPI_SUM, WORLD, &r));
        W(MPI_Iscan(a, b, N, MPI_INT, MPI_SUM, WORLD, &r));
        W(MPI_Iexscan(a, b, N, MPI_INT, MPI_SUM, WORLD, &r)));
  PHASE("overlap", MPI_Iallreduce(a, b, 2000, MPI_INT, MPI_SUM, WORLD, &q);
        MPI_Ibcast(c, 1000, MPI_INT, ROOT, WORLD, &r); sleep_ms(5); MPI_Wait(&r, MPI_STATUS_IGNORE);
        MPI_Wait(&q, MPI_STATUS_IGNORE));
  PHASE("polled", if (rank == 3) sleep_ms(5); MPI_Ibarrier(WORLD, &r);
        while (MPI_Test(&r, &f, MPI_STATUS_IGNORE), !f) sleep_ms(1));
  MPI_Finalize();
}
