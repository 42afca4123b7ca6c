/* 2 ranks, MPI 4.
 *   Tag 1: an Isendrecv of 10 B from rank 0 and 20 B from rank 1.
 *   Tag 2: an Isendrecv_replace of 30 B, from rank 0 only.
 *   Tag 3: twice, rank 0 sends 4 partitions of 100 B, 2 of 1,000 B and a plain 5 B. Rank 1 receives in
 * reverse. */
#include <mpi.h>

#if MPI_VERSION >= 4
static char out[2000], in[2][2000];

static void exchange(int rank) {
  MPI_Request request;
  MPI_Isendrecv(out, 10 * (rank + 1), MPI_CHAR, 1 - rank, 1, in[0], 99, MPI_CHAR, 1 - rank, 1, MPI_COMM_WORLD,
                &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Isendrecv_replace(in[0], 30, MPI_CHAR, rank == 0 ? 1 : MPI_PROC_NULL, 2, rank == 1 ? 0 : MPI_PROC_NULL,
                        2, MPI_COMM_WORLD, &request);
  for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void send_partitions(MPI_Request* requests) {
  MPI_Psend_init(out, 4, 100, MPI_CHAR, 1, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Psend_init(out, 2, 1000, MPI_CHAR, 1, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[0]);
    MPI_Pready_list(3, (int[]){3, 1, 2}, requests[0]);
    MPI_Pready_range(0, 1, requests[1]);
    MPI_Send(out, 5, MPI_CHAR, 1, 3, MPI_COMM_WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

static void receive_partitions(MPI_Request* requests) {
  MPI_Precv_init(in[0], 2, 200, MPI_CHAR, 0, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
  MPI_Precv_init(in[1], 2, 1000, MPI_CHAR, 0, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
  for (int round = 0; round < 2; ++round) {
    MPI_Recv(in[0], 5, MPI_CHAR, 0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Start(&requests[1]);
    MPI_Start(&requests[0]);
    for (int has_arrived = 0; !has_arrived;) MPI_Parrived(requests[1], 0, &has_arrived);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Waitall(1, &requests[0], MPI_STATUSES_IGNORE);
  }
}

int main(int argc, char** argv) {
  int rank;
  MPI_Request requests[2];
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  exchange(rank);
  (rank == 0 ? send_partitions : receive_partitions)(requests);
  for (int each = 0; each < 2; ++each) MPI_Request_free(&requests[each]);
  MPI_Finalize();
}
#endif
