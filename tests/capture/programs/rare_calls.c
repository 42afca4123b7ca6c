/* 2 ranks. In "constructors", six new communicators, each with one 10 B message from local rank 0 to 1.
 * In "testsome", 100 Irsends of 4 B from rank 0, completed by Testsome on both sides.
 * In "copied", rank 0 starts 3 Isends through one variable and waits for the copies.
 * In "errors", a send with a wrong peer, one with a wrong type, and two 8 B messages into 4 B buffers. */
#include "common.h"

static char buffer[400];

static void use(MPI_Comm comm) {
  int me;
  MPI_Comm_rank(comm, &me);
  if (me == 0) MPI_Send(buffer, 10, MPI_BYTE, 1, 0, comm);
  if (me == 1) MPI_Recv(buffer, 10, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE);
  MPI_Comm_free(&comm);
}

static void constructors(void) {
  MPI_Comm comm;
  MPI_Request request;
  const int other = 1 - rank, one = 1;
  MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &comm);
  use(comm);
  MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &comm);
  use(comm);
  MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
  use(comm);
  MPI_Dist_graph_create(WORLD, 1, &rank, &one, &other, &one, MPI_INFO_NULL, 0, &comm);
  use(comm);
  MPI_Dist_graph_create_adjacent(WORLD, 1, &other, &one, 1, &other, &one, MPI_INFO_NULL, 0, &comm);
  use(comm);
  MPI_Comm_idup(WORLD, &comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  use(comm);
}

static void testsome(void) {
  MPI_Request requests[100];
  int indices[100], count;
  for (int i = 0; rank == 1 && i < 100; i++)
    MPI_Irecv(buffer + 4L * i, 4, MPI_BYTE, 0, i, WORLD, &requests[i]);
  MPI_Barrier(WORLD);
  for (int i = 0; rank == 0 && i < 100; i++) MPI_Irsend(buffer, 4, MPI_BYTE, 1, i, WORLD, &requests[i]);
  while (MPI_Testsome(100, requests, &count, indices, MPI_STATUSES_IGNORE), count != MPI_UNDEFINED)
    sleep_ms(1);
}

static void copied(void) {
  MPI_Request request = MPI_REQUEST_NULL, copies[3];
  for (int i = 0; i < 3; i++) {
    if (rank == 0) MPI_Isend(buffer, 4, MPI_BYTE, 1, i, WORLD, &request);
    if (rank == 1) MPI_Irecv(buffer + 4L * i, 4, MPI_BYTE, 0, i, WORLD, &request);
    copies[i] = request;
  }
  MPI_Waitall(3, copies, MPI_STATUSES_IGNORE);
}

static void expect(int expected, int result) {
  int found;
  MPI_Error_class(result, &found);
  if (found != expected) MPI_Abort(WORLD, 3);
}

/* The world's errors stay fatal, so a query by the recorder with a wrong argument would end the program. */
static void errors(void) {
  MPI_Comm comm;
  MPI_Request request;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  expect(MPI_ERR_RANK, MPI_Send(buffer, 1, MPI_BYTE, 7, 0, comm));
  expect(MPI_ERR_TYPE, MPI_Send(buffer, 1, MPI_DATATYPE_NULL, 0, 0, comm));
  if (rank == 0) {
    MPI_Send(buffer, 8, MPI_BYTE, 1, 0, comm);
    MPI_Send(buffer, 8, MPI_BYTE, 1, 0, comm);
  } else {
    expect(MPI_ERR_TRUNCATE, MPI_Recv(buffer, 4, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE));
    MPI_Irecv(buffer, 4, MPI_BYTE, 0, 0, comm, &request);
    expect(MPI_ERR_TRUNCATE, MPI_Wait(&request, MPI_STATUS_IGNORE));
  }
}

int main(int argc, char** argv) {
  start(&argc, &argv, 2, 0);
  PHASE("constructors", constructors());
  PHASE("testsome", testsome());
  PHASE("copied", copied());
  PHASE("errors", errors());
  MPI_Finalize();
}
