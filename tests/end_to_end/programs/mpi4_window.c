/* 2 ranks, MPI 4. In each step rank 0 sends 4 partitions of 100 B, each readied by a thread of its own, and
 * starts persistent broadcasts of 10 B and 20 B, which rank 1 starts in the other order.
 * Rank 0 records steps 1 to 5, and rank 1 steps 3 to 7. */
#include <mpi.h>
#include <pthread.h>
#include <tracewind.h>

#if MPI_VERSION >= 4
enum { PARTITIONS = 4 };
static char buffers[3][400];
static MPI_Request requests[3];

static void* ready(void* partition) {
  MPI_Pready(*(int*)partition, requests[2]);
  return NULL;
}

static void ready_in_threads(void) {
  pthread_t threads[PARTITIONS];
  int partitions[PARTITIONS] = {0, 1, 2, 3};
  for (int each = 0; each < PARTITIONS; ++each)
    pthread_create(&threads[each], NULL, ready, &partitions[each]);
  for (int each = 0; each < PARTITIONS; ++each) pthread_join(threads[each], NULL);
}

int main(int argc, char** argv) {
  int rank, provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int each = 0; each < 2; ++each)
    MPI_Bcast_init(buffers[each], 10 * (each + 1), MPI_CHAR, 0, MPI_COMM_WORLD, MPI_INFO_NULL,
                   &requests[each]);
  if (rank == 0) {
    MPI_Psend_init(buffers[2], PARTITIONS, 100, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2]);
  } else {
    MPI_Precv_init(buffers[2], PARTITIONS, 100, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2]);
  }
  for (int step = 0; step < 9; ++step) {
    if (step == 1 + 2 * rank) tracewind_record_start();
    MPI_Start(&requests[rank]);
    MPI_Start(&requests[1 - rank]);
    MPI_Start(&requests[2]);
    if (rank == 0) ready_in_threads();
    for (int each = 0; each < 3; ++each) MPI_Wait(&requests[each], MPI_STATUS_IGNORE);
    if (step == 5 + 2 * rank) tracewind_record_stop();
  }
  for (int each = 0; each < 3; ++each) MPI_Request_free(&requests[each]);
  MPI_Finalize();
}
#endif
