/* Does what its argument names:
 * - poll: rank 1 tests in a loop for a message that rank 0 sends after 0.3 s of work.
 * - dawdle: the same, with 1 us between the tests.
 * - overlap: 0.2 s of work in pieces of 0.7 us, with a test after each. The message is sent afterwards.
 * - baton: the ranks work for 20 ms in turn, each sleeping until an atomic counter shows its rank.
 * - steps: 100 steps of 10 ms, each with a message round the ring and an allreduce.
 * - die, hang: 10 such steps, and then rank 1 is killed, or all stop. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, ranks;

static void work(double seconds) {
  const double end = MPI_Wtime() + seconds;
  while (MPI_Wtime() < end) {
  }
}

static void poll(double pause_s) {
  MPI_Request request;
  int is_done = 0;
  if (rank == 0) {
    work(0.3);
    MPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return;
  }
  MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
  while (!is_done) {
    if (pause_s > 0) work(pause_s);
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
}

static void work_between_polls(void) {
  MPI_Request request;
  int is_done = 0;
  MPI_Irecv(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &request);
  for (int piece = 0; piece < 285714; ++piece) {
    work(0.7e-6);
    MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
  }
  MPI_Send(NULL, 0, MPI_BYTE, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static int fetch_and_add(MPI_Win window, int amount) {
  int before;
  MPI_Fetch_and_op(&amount, &before, MPI_INT, 0, 0, MPI_SUM, window);
  MPI_Win_flush(0, window);
  return before;
}

static void pass_baton(void) {
  int* counter;
  MPI_Win window;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
  *counter = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_lock_all(0, window);
  while (fetch_and_add(window, 0) < rank) usleep(1000);
  work(0.02);
  fetch_and_add(window, 1);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

static void take_steps(int steps) {
  for (int step = 0; step < steps; ++step) {
    int value = step;
    work(0.01);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  }
}

static void stop_short(const char* how) {
  take_steps(10);
  if (rank == 1 && strcmp(how, "die") == 0) raise(SIGKILL);
  if (rank == 1) puts("hanging");
  fflush(stdout);
  pause();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (strcmp(argv[1], "poll") == 0) poll(0);
  if (strcmp(argv[1], "dawdle") == 0) poll(1e-6);
  if (strcmp(argv[1], "overlap") == 0) work_between_polls();
  if (strcmp(argv[1], "baton") == 0) pass_baton();
  if (strcmp(argv[1], "steps") == 0) take_steps(100);
  if (strcmp(argv[1], "die") == 0 || strcmp(argv[1], "hang") == 0) stop_short(argv[1]);
  MPI_Finalize();
}
