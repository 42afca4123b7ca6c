/* 4 ranks, root 1. Every blocking collective once ("plain"), then again with
 * MPI_IN_PLACE where MPI allows it ("in_place"), then two empty ones ("empty").
 * A regular block is 25 ints = 100 B. In Gatherv, Scatterv, Allgatherv and
 * Reduce_scatter rank r owns (r + 1) * 100 B. In plain Alltoallv and Alltoallw
 * rank i sends (i + 1) * 400 + j * 40 B to rank j; in place, (i + j + 1) * 40 B. */
#include "common.h"
static int a[4096], b[4096];
enum { N = 25, ROOT = 1 };

static void run(int in_place) {
  int cnt[4], dsp[4], sc[4], rc[4], wide[4], bytes[4];
  MPI_Datatype ty[4];
  for (int j = 0; j < 4; j++) {
    cnt[j] = (j + 1) * N;
    dsp[j] = j * 100;
    wide[j] = j * 500;
    bytes[j] = j * 2000;
    ty[j] = MPI_INT;
    sc[j] = in_place ? (rank + j + 1) * 10 : (rank + 1) * 100 + j * 10;
    rc[j] = in_place ? sc[j] : (j + 1) * 100 + rank * 10;
  }
  void *all = in_place ? MPI_IN_PLACE : a, *at_root = rank == ROOT ? all : a;
  if (!in_place) {
    MPI_Barrier(WORLD);
    MPI_Bcast(a, N, MPI_INT, ROOT, WORLD);
  }
  MPI_Reduce(at_root, b, N, MPI_INT, MPI_SUM, ROOT, WORLD);
  MPI_Allreduce(all, b, N, MPI_INT, MPI_SUM, WORLD);
  MPI_Gather(at_root, N, MPI_INT, b, N, MPI_INT, ROOT, WORLD);
  MPI_Gatherv(at_root, cnt[rank], MPI_INT, b, cnt, dsp, MPI_INT, ROOT, WORLD);
  MPI_Scatter(b, N, MPI_INT, at_root, N, MPI_INT, ROOT, WORLD);
  MPI_Scatterv(b, cnt, dsp, MPI_INT, at_root, cnt[rank], MPI_INT, ROOT, WORLD);
  MPI_Allgather(all, N, MPI_INT, b, N, MPI_INT, WORLD);
  MPI_Allgatherv(all, cnt[rank], MPI_INT, b, cnt, dsp, MPI_INT, WORLD);
  MPI_Alltoall(all, N, MPI_INT, b, N, MPI_INT, WORLD);
  MPI_Alltoallv(all, sc, wide, MPI_INT, b, rc, wide, MPI_INT, WORLD);
  MPI_Alltoallw(all, sc, bytes, ty, b, rc, bytes, ty, WORLD);
  MPI_Reduce_scatter(all, b, cnt, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce_scatter_block(all, b, N, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(all, b, N, MPI_INT, MPI_SUM, WORLD);
  MPI_Exscan(all, b, N, MPI_INT, MPI_SUM, WORLD);
}

int main(int argc, char** argv) {
  start(&argc, &argv, 4, 0);
  PHASE("plain", run(0));
  PHASE("in_place", run(1));
  PHASE("empty", MPI_Bcast(a, 0, MPI_INT, ROOT, WORLD); MPI_Allreduce(a, b, 0, MPI_INT, MPI_SUM, WORLD));
  MPI_Finalize();
}
