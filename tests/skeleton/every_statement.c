/* The calls that `every_statement` in test_unrolling.py describes, on 5 ranks. */
#include <mpi.h>
#include <tracewind.h>

enum { RANKS = 5, ROOM = 4096 };
#define WORLD MPI_COMM_WORLD

static char out[ROOM], in[4][ROOM];
static int rank;

/* To the right round a ring, and to the left along a line. */
static int start_exchange(MPI_Request* requests) {
  int count = 0;
  const int left = (rank + RANKS - 1) % RANKS, right = (rank + 1) % RANKS;
  for (int sender = 0; sender < RANKS; sender++) {
    if (sender == left || sender == rank + 1) {
      MPI_Irecv(in[count], ROOM, MPI_BYTE, sender, 0, WORLD, &requests[count]);
      count++;
    }
  }
  MPI_Isend(out, 100 + rank, MPI_BYTE, right, 0, WORLD, &requests[count++]);
  if (rank > 0) MPI_Isend(out, 8, MPI_BYTE, left, 0, WORLD, &requests[count++]);
  return count;
}

static void steps(void) {
  for (int step = 0; step < 2; step++) {
    MPI_Request requests[5];
    tracewind_phase_begin("step");
    MPI_Waitall(start_exchange(requests), requests, MPI_STATUSES_IGNORE);
    tracewind_phase_begin("overlap");
    const int count = start_exchange(requests);
    MPI_Iallreduce(out, in[2], 16, MPI_BYTE, MPI_BOR, WORLD, &requests[count]);
    tracewind_phase_end();
    MPI_Waitall(count + 1, requests, MPI_STATUSES_IGNORE);
    tracewind_phase_end();
  }
}

/* Its members are every `stride`th rank from `first` on. */
static void collectives(MPI_Comm comm, int first, int stride) {
  int size, blocks[RANKS], even[RANKS], sent[RANKS], received[RANKS], offsets[RANKS];
  MPI_Comm_size(comm, &size);
  for (int member = 0; member < size; member++) {
    const int other = first + (member * stride);
    blocks[member] = 10 * other;
    even[member] = 24;
    sent[member] = 10 * rank * (other % 3);
    received[member] = 10 * other * (rank % 3);
    offsets[member] = 100 * member;
  }
  MPI_Barrier(comm);
  MPI_Bcast(out, 24, MPI_BYTE, 1, comm);
  MPI_Reduce(out, in, 24, MPI_BYTE, MPI_BOR, 1, comm);
  MPI_Gather(out, 24, MPI_BYTE, in, 24, MPI_BYTE, 1, comm);
  MPI_Scatter(out, 24, MPI_BYTE, in, 24, MPI_BYTE, 1, comm);
  MPI_Gatherv(out, 10 * rank, MPI_BYTE, in, blocks, offsets, MPI_BYTE, 1, comm);
  MPI_Scatterv(out, blocks, offsets, MPI_BYTE, in, 10 * rank, MPI_BYTE, 1, comm);
  MPI_Allreduce(out, in, 24, MPI_BYTE, MPI_BOR, comm);
  MPI_Scan(out, in, 24, MPI_BYTE, MPI_BOR, comm);
  MPI_Reduce_scatter(out, in, even, MPI_BYTE, MPI_BOR, comm);
  MPI_Allgather(out, 24, MPI_BYTE, in, 24, MPI_BYTE, comm);
  MPI_Alltoall(out, 24, MPI_BYTE, in, 24, MPI_BYTE, comm);
  MPI_Allgatherv(out, 10 * rank, MPI_BYTE, in, blocks, offsets, MPI_BYTE, comm);
  MPI_Alltoallv(out, sent, offsets, MPI_BYTE, in, received, offsets, MPI_BYTE, comm);
}

int main(int argc, char** argv) {
  MPI_Comm half;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_split(WORLD, rank < 4 ? rank % 2 : MPI_UNDEFINED, rank, &half);
  steps();
  tracewind_phase_begin("collectives");
  collectives(WORLD, 0, 1);
  if (rank < 4) collectives(half, rank % 2, 2);
  tracewind_phase_end();
  MPI_Finalize();
  return 0;
}
