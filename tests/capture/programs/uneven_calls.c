/* 3 ranks.
 * "line": Neighbor_alltoallv on an open line, 10 B down and 20 B up.
 * "star": Ineighbor_alltoallw from rank 0 along edges to 1, 2 and 1 again, of 4, 0 and 24 B.
 * "graph": Neighbor_allgatherv of 10 * (rank + 1) B, where rank 0 is the others' only neighbour.
 * "across": between groups {0} and {1, 2}: Gatherv of 10 * rank B to rank 0, Scatter of 7 B from rank 2,
 *   Allgather and Alltoallv of 10 * (rank + 1) B to each peer (20 B from ranks 1 and 2 in the Allgather).
 * "modes": rank 0 starts a standard, a synchronous and a buffered persistent send, and one to nobody.
 * "nobody": a put to MPI_PROC_NULL, in an epoch that ends in MPI_Win_test.
 * "abandoned": a receive is cancelled and freed. With an argument, it is only freed. */
#include "common.h"

static char out[400], in[400], pool[1000];
static const int zeros[3], apart[] = {0, 100, 200};

static void neighbours(void) {
  MPI_Comm comm;
  MPI_Request request;
  MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &comm);
  PHASE("line", MPI_Neighbor_alltoallv(out, (int[]){10, 20}, apart, MPI_BYTE, in, (int[]){20, 10}, apart,
                                       MPI_BYTE, comm));

  const int ones[] = {1, 1, 1}, sent[] = {1, 0, 3}, received[][2] = {{0}, {1, 3}, {0}};
  const MPI_Aint places[] = {0, 100, 200};
  MPI_Dist_graph_create_adjacent(WORLD, (int[]){0, 2, 1}[rank], zeros, ones, rank ? 0 : 3, (int[]){1, 2, 1},
                                 ones, MPI_INFO_NULL, 0, &comm);
  PHASE("star", MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_DOUBLE}, taken[] = {MPI_INT, MPI_DOUBLE};
        MPI_Ineighbor_alltoallw(out, sent, places, types, in, received[rank], places, taken, comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE));

  MPI_Graph_create(WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &comm);
  PHASE("graph", MPI_Neighbor_allgatherv(out, 10 * (rank + 1), MPI_BYTE, in, (int[]){rank ? 10 : 20, 30},
                                         apart, MPI_BYTE, comm));
}

static void across(void) {
  MPI_Comm side, comm;
  MPI_Comm_split(WORLD, rank > 0, rank, &side);
  MPI_Intercomm_create(side, 0, WORLD, rank ? 0 : 1, 0, &comm);
  const int own = 10 * (rank + 1);
  PHASE("across", MPI_Gatherv(out, 10 * rank, MPI_BYTE, in, (int[]){10, 20}, apart, MPI_BYTE,
                              rank ? 0 : MPI_ROOT, comm);
        MPI_Scatter(out, 7, MPI_BYTE, in, 7, MPI_BYTE, (int[]){1, MPI_PROC_NULL, MPI_ROOT}[rank], comm);
        MPI_Allgather(out, rank ? 20 : 10, MPI_BYTE, in, rank ? 10 : 20, MPI_BYTE, comm); MPI_Alltoallv(
            out, (int[]){own, own}, apart, MPI_BYTE, in, (int[]){rank ? 10 : 20, 30}, apart, MPI_BYTE, comm));
}

static void modes(void) {
  MPI_Request requests[4];
  for (int i = 0; rank == 1 && i < 3; i++) MPI_Recv(in, 3, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank != 0) return;
  MPI_Buffer_attach(pool, sizeof pool);
  MPI_Send_init(out, 1, MPI_BYTE, 1, 0, WORLD, &requests[0]);
  MPI_Ssend_init(out, 2, MPI_BYTE, 1, 0, WORLD, &requests[1]);
  MPI_Bsend_init(out, 3, MPI_BYTE, 1, 0, WORLD, &requests[2]);
  MPI_Send_init(out, 4, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &requests[3]);
  MPI_Startall(4, requests);
  for (int done = 0; !done;) MPI_Testall(4, requests, &done, MPI_STATUSES_IGNORE);
}

static void nobody(void) {
  MPI_Win window;
  MPI_Group all;
  void* base;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &window);
  MPI_Comm_group(WORLD, &all);
  MPI_Win_post(all, 0, window);
  MPI_Win_start(all, 0, window);
  MPI_Put(out, 8, MPI_BYTE, MPI_PROC_NULL, 0, 8, MPI_BYTE, window);
  MPI_Win_complete(window);
  for (int done = 0; !done;) MPI_Win_test(window, &done);
  MPI_Win_free(&window);
}

static void abandoned(int cancel) {
  MPI_Request request;
  MPI_Irecv(in, 1, MPI_BYTE, 0, 99, WORLD, &request);
  if (cancel) MPI_Cancel(&request);
  MPI_Request_free(&request);
}

int main(int argc, char** argv) {
  start(&argc, &argv, 3, 0);
  neighbours();
  across();
  PHASE("modes", modes());
  PHASE("nobody", nobody());
  PHASE("abandoned", abandoned(argc == 1));
  MPI_Finalize();
}
