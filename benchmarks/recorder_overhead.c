/* One rank sends itself 8 bytes, over and over, and prints the nanoseconds that an MPI call takes.
 * With no peer to wait for, all that a recorder adds shows in the figure. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double sent, received;

static int send_recv(void) {
  MPI_Send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  MPI_Recv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 2;
}

static int nonblocking(void) {
  MPI_Request requests[2];
  MPI_Irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  return 3;
}

static int allreduce(void) {
  MPI_Allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 1;
}

static int failed_poll(void) {
  int found;
  MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return 1;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int (*round)(void) = allreduce;
  if (strcmp(argv[1], "send_recv") == 0) round = send_recv;
  if (strcmp(argv[1], "nonblocking") == 0) round = nonblocking;
  if (strcmp(argv[1], "failed_poll") == 0) round = failed_poll;
  const long wanted = atol(argv[2]);

  long calls = 0;
  const double start_s = MPI_Wtime();
  while (calls < wanted) calls += round();
  printf("%f\n", (MPI_Wtime() - start_s) * 1e9 / (double)calls);
  MPI_Finalize();
}
