/* 4 ranks, one window. Every rank targets the next one.
 *   fence     Put 800 B, Get 400 B, Accumulate 80 B
 *   pscw      Put 1600 B
 *   lock      exclusive lock, Put 240 B; shared lock, Get 160 B
 *   lock_all  Put 320 B + flush, Fetch_and_op 8 B + flush_local, Compare_and_swap 8 B,
 *             Get_accumulate 32 B, flush_all, Rput 480 B + Wait, Rget 560 B + Wait */
#include "common.h"

int main(int argc, char** argv) {
  static long a[200], b[200];
  long* base;
  MPI_Win w;
  MPI_Group world, from, to;
  MPI_Request r;
  start(&argc, &argv, 4, 0);
  int next = (rank + 1) % size, prev = (rank + size - 1) % size;
  MPI_Win_allocate(8192, 8, MPI_INFO_NULL, WORLD, &base, &w);
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, &prev, &from);
  MPI_Group_incl(world, 1, &next, &to);
  PHASE("fence", MPI_Win_fence(0, w); MPI_Put(a, 100, MPI_LONG, next, 0, 100, MPI_LONG, w);
        MPI_Get(b, 50, MPI_LONG, next, 200, 50, MPI_LONG, w);
        MPI_Accumulate(a, 10, MPI_LONG, next, 300, 10, MPI_LONG, MPI_SUM, w);
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w));
  PHASE("pscw", MPI_Win_post(from, 0, w); MPI_Win_start(to, 0, w);
        MPI_Put(a, 200, MPI_LONG, next, 0, 200, MPI_LONG, w); MPI_Win_complete(w); MPI_Win_wait(w));
  MPI_Barrier(WORLD);
  PHASE("lock", MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, w);
        MPI_Put(a, 30, MPI_LONG, next, 0, 30, MPI_LONG, w); MPI_Win_unlock(next, w);
        MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w); MPI_Get(b, 20, MPI_LONG, next, 0, 20, MPI_LONG, w);
        MPI_Win_unlock(next, w));
  MPI_Barrier(WORLD);
  PHASE("lock_all", MPI_Win_lock_all(0, w); MPI_Put(a, 40, MPI_LONG, next, 0, 40, MPI_LONG, w);
        MPI_Win_flush(next, w); MPI_Fetch_and_op(a, b, MPI_LONG, next, 400, MPI_SUM, w);
        MPI_Win_flush_local(next, w); MPI_Compare_and_swap(a, a + 1, b + 1, MPI_LONG, next, 401, w);
        MPI_Get_accumulate(a, 4, MPI_LONG, b + 2, 4, MPI_LONG, next, 410, 4, MPI_LONG, MPI_SUM, w);
        MPI_Win_flush_all(w); MPI_Rput(a, 60, MPI_LONG, next, 500, 60, MPI_LONG, w, &r);
        MPI_Wait(&r, MPI_STATUS_IGNORE); MPI_Rget(b, 70, MPI_LONG, next, 600, 70, MPI_LONG, w, &r);
        MPI_Wait(&r, MPI_STATUS_IGNORE); MPI_Win_unlock_all(w));
  MPI_Win_free(&w);
  MPI_Finalize();
}
