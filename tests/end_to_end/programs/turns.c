/* Does what its argument names:
 * - ticket: each rank works for 50 ms under a ticket lock, for which it spins on rank 0's memory.
 * - lock_all: rank 0 works for 50 ms under an exclusive lock, and rank 1 for as long once it has read there.
 * - flag: rank 0 works for 50 ms and raises a flag. Rank 1 spins, sees it after a sleep, and works as long.
 * - groups: an allgather and a reduce-scatter between the first two ranks and the other three. */
#include <mpi.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NEXT_TICKET, NOW_SERVING };

static int rank;

static void work(void) {
  const clock_t end = clock() + (CLOCKS_PER_SEC / 20);
  while (clock() < end) {
  }
}

static int fetch_and_op(MPI_Win window, int element, MPI_Op operation) {
  const int one = 1;
  int before;
  MPI_Fetch_and_op(&one, &before, MPI_INT, 0, element, operation, window);
  MPI_Win_flush(0, window);
  return before;
}

static void work_under_ticket_lock(MPI_Win window) {
  MPI_Win_lock_all(0, window);
  const int ticket = fetch_and_op(window, NEXT_TICKET, MPI_SUM);
  while (fetch_and_op(window, NOW_SERVING, MPI_NO_OP) != ticket) {
  }
  work();
  fetch_and_op(window, NOW_SERVING, MPI_SUM);
  MPI_Win_unlock_all(window);
}

static void work_after_exclusive_holder(MPI_Win window) {
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) {
    work();
    MPI_Win_unlock(0, window);
  } else {
    MPI_Win_lock_all(0, window);
    fetch_and_op(window, NOW_SERVING, MPI_NO_OP);
    MPI_Win_unlock_all(window);
    work();
  }
}

static void work_after_flag(MPI_Win window) {
  volatile int* memory;
  int is_known;
  MPI_Win_get_attr(window, MPI_WIN_BASE, (void*)&memory, &is_known);
  MPI_Win_lock_all(0, window);
  for (int turn = 0; rank == 1 && turn < 10000; ++turn) MPI_Win_sync(window);
  if (rank == 0) {
    const int one = 1;
    usleep(100000); /* until the spin is over */
    work();
    MPI_Put(&one, 1, MPI_INT, 1, NOW_SERVING, 1, MPI_INT, window);
    MPI_Win_flush(1, window);
  } else {
    while (!memory[NOW_SERVING]) usleep(1000);
    usleep(50000); /* so that it was off its core for longer than the flag took to come */
    work();
  }
  MPI_Win_unlock_all(window);
}

static void on_window(void (*use)(MPI_Win)) {
  int* memory;
  MPI_Win window;
  MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  memory[NEXT_TICKET] = memory[NOW_SERVING] = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  use(window);
  MPI_Win_free(&window);
}

static void exchange_between_groups(void) {
  static unsigned char sent[600];
  static unsigned char received[600];
  const int is_first = rank < 2;
  const int own_bytes = is_first ? 300 : 200;
  MPI_Comm group;
  MPI_Comm between;
  MPI_Comm_split(MPI_COMM_WORLD, is_first, rank, &group);
  MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, is_first ? 2 : 0, 0, &between);
  MPI_Allgather(sent, own_bytes, MPI_BYTE, received, 500 - own_bytes, MPI_BYTE, between);
  MPI_Reduce_scatter_block(sent, received, own_bytes, MPI_UNSIGNED_CHAR, MPI_SUM, between);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (strcmp(argv[1], "ticket") == 0) on_window(work_under_ticket_lock);
  if (strcmp(argv[1], "lock_all") == 0) on_window(work_after_exclusive_holder);
  if (strcmp(argv[1], "flag") == 0) on_window(work_after_flag);
  if (strcmp(argv[1], "groups") == 0) exchange_between_groups();
  MPI_Finalize();
}
