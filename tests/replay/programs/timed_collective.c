// For stock smpirun: timed_collective OP BYTES ROOT LATE_S. It calls the collective once to warm SMPI up, and
// again after a second, each rank late by its number times LATE_S. Each prints when that call ends.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_RANKS = 64 };

static int rank, size;

static void call(const char* op, int bytes, int root, char* in, char* out) {
  MPI_Comm world = MPI_COMM_WORLD;
  int doubles[MOST_RANKS], sent[MOST_RANKS], received[MOST_RANKS], sent_at[MOST_RANKS],
      received_at[MOST_RANKS];
  for (int peer = 0; peer < size; ++peer) {
    doubles[peer] = bytes / 8;
    sent[peer] = bytes * (1 + (rank + 2 * peer) % 3);
    received[peer] = bytes * (1 + (peer + 2 * (strcmp(op, "alltoallv") ? 0 : rank)) % 3);
    sent_at[peer] = peer ? sent_at[peer - 1] + sent[peer - 1] : 0;
    received_at[peer] = peer ? received_at[peer - 1] + received[peer - 1] : 0;
  }
  if (!strcmp(op, "barrier")) MPI_Barrier(world);
  if (!strcmp(op, "bcast")) MPI_Bcast(out, bytes, MPI_BYTE, root, world);
  if (!strcmp(op, "gather")) MPI_Gather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, root, world);
  if (!strcmp(op, "scatter")) MPI_Scatter(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, root, world);
  if (!strcmp(op, "allgather")) MPI_Allgather(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, world);
  if (!strcmp(op, "allgatherv"))
    MPI_Allgatherv(in, received[rank], MPI_BYTE, out, received, received_at, MPI_BYTE, world);
  if (!strcmp(op, "alltoall")) MPI_Alltoall(in, bytes, MPI_BYTE, out, bytes, MPI_BYTE, world);
  if (!strcmp(op, "alltoallv"))
    MPI_Alltoallv(in, sent, sent_at, MPI_BYTE, out, received, received_at, MPI_BYTE, world);
  if (!strcmp(op, "allreduce")) MPI_Allreduce(in, out, bytes / 8, MPI_DOUBLE, MPI_SUM, world);
  if (!strcmp(op, "reduce")) MPI_Reduce(in, out, bytes / 8, MPI_DOUBLE, MPI_SUM, root, world);
  if (!strcmp(op, "reduce_scatter")) MPI_Reduce_scatter(in, out, doubles, MPI_DOUBLE, MPI_SUM, world);
}

void sg_actor_sleep_for(double duration_s);  // SimGrid's

static void wait_until(double time_s) { sg_actor_sleep_for(time_s - MPI_Wtime()); }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 5 || size > MOST_RANKS) return EXIT_FAILURE;
  const int bytes = (int)strtol(argv[2], NULL, 10), root = (int)strtol(argv[3], NULL, 10);
  char* in = calloc(3L * size, bytes + 8L);
  char* out = calloc(3L * size, bytes + 8L);
  call(argv[1], bytes, root, in, out);
  wait_until(1 + rank * strtod(argv[4], NULL));
  call(argv[1], bytes, root, in, out);
  printf("%d %.12f\n", rank, MPI_Wtime() - 1);
  free(in);
  free(out);
  wait_until(2);
  MPI_Finalize();
  return 0;
}
