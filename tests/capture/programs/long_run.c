/* 4 ranks, argv[1] steps of at least 1 ms. Everything that step s moves has s + 1 bytes and the same tag, so
 * sizes show whether the right operations were paired. Each step sends to the next rank, with the receive
 * posted two steps ahead and completed one step late; broadcasts within a pair; has an Ibcast in flight into
 * the next step; sends across an intercommunicator; and puts to the next rank in each kind of epoch.
 * With BY_CALLS, rank r records from step 10 + r to step 30 - r. With argv[2], rank 0 dies at that step. */
#include <signal.h>

#include "common.h"

enum { ROOM = 4096 };
static char out[ROOM], in[4][ROOM], shared[ROOM];
static MPI_Win fenced, exposed, locked, flushed;
static MPI_Group from, to;
static int next;

static void put(int bytes, MPI_Win window) {
  MPI_Put(out, bytes, MPI_BYTE, next, 0, bytes, MPI_BYTE, window);
}

static void one_sided(int bytes) {
  PHASE("fence", put(bytes, fenced); MPI_Win_fence(0, fenced));
  PHASE("pscw", MPI_Win_post(from, 0, exposed); MPI_Win_start(to, 0, exposed); put(bytes, exposed);
        MPI_Win_complete(exposed); MPI_Win_wait(exposed));
  PHASE("lock", MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, locked); put(bytes, locked);
        MPI_Win_unlock(next, locked));
  PHASE("flush", put(bytes, flushed); MPI_Win_flush(next, flushed));
}

static void open_windows(void) {
  MPI_Win* windows[] = {&fenced, &exposed, &locked, &flushed};
  void* base;
  for (int i = 0; i < 4; i++) MPI_Win_allocate(ROOM, 1, MPI_INFO_NULL, WORLD, &base, windows[i]);
  MPI_Group world;
  MPI_Comm_group(WORLD, &world);
  MPI_Group_incl(world, 1, (int[]){(rank + 3) % 4}, &from);
  MPI_Group_incl(world, 1, &next, &to);
  MPI_Win_fence(0, fenced);
  MPI_Win_lock_all(0, flushed);
}

int main(int argc, char** argv) {
  MPI_Request receives[4], broadcast = MPI_REQUEST_NULL;
  MPI_Comm pair, across;
  start(&argc, &argv, 4, 0);
  const int steps = atoi(argv[1]);
  next = (rank + 1) % 4;
  MPI_Comm_split(WORLD, rank / 2, -rank, &pair);
  MPI_Intercomm_create(pair, 0, WORLD, rank < 2 ? 3 : 1, 0, &across);
  open_windows();

  for (int step = -2; step <= steps; step++) {
#ifdef BY_CALLS
    if (step == 10 + rank) tracewind_record_start();
    if (step == 30 - rank) tracewind_record_stop();
#endif
    if (argc > 2 && rank == 0 && step == atoi(argv[2])) raise(SIGKILL);
    const int ahead = (step + 2) % 4;
    if (step + 2 < steps) MPI_Irecv(in[ahead], ROOM, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &receives[ahead]);
    if (step > 0) MPI_Wait(&receives[(step - 1) % 4], MPI_STATUS_IGNORE);
    MPI_Wait(&broadcast, MPI_STATUS_IGNORE);
    if (step < 0 || step == steps) continue;
    sleep_ms(1);
    MPI_Send(out, step + 1, MPI_BYTE, next, 0, WORLD);
    MPI_Bcast(out, step + 1, MPI_BYTE, 0, pair);
    MPI_Sendrecv_replace(out, step + 1, MPI_BYTE, rank % 2, 0, rank % 2, 0, across, MPI_STATUS_IGNORE);
    MPI_Ibcast(shared, step + 1, MPI_BYTE, 0, WORLD, &broadcast);
    one_sided(step + 1);
  }
  MPI_Win_unlock_all(flushed);
  MPI_Finalize();
}
