/* One rank sends itself 8 bytes, over and over. With no peer to wait for, all that a recorder adds shows.
 *
 * Short rounds through the recorder alternate with rounds that go straight to the MPI library, so that a
 * change in the machine's speed falls on both alike. For each pattern, a line gives its name and the
 * thread's CPU time for a call: unrecorded, and recorded. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALLS_PER_ROUND = 3000 };

typedef struct {
  __typeof__(MPI_Send)* send;
  __typeof__(MPI_Recv)* recv;
  __typeof__(MPI_Isend)* isend;
  __typeof__(MPI_Irecv)* irecv;
  __typeof__(MPI_Waitall)* waitall;
  __typeof__(MPI_Allreduce)* allreduce;
  __typeof__(MPI_Iprobe)* iprobe;
} Mpi;

/* Returns how many calls it made. */
typedef int Pattern(const Mpi*);

static double sent, received;

static int send_recv(const Mpi* mpi) {
  mpi->send(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  mpi->recv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 2;
}

static int nonblocking(const Mpi* mpi) {
  MPI_Request requests[2];
  mpi->irecv(&received, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[0]);
  mpi->isend(&sent, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &requests[1]);
  mpi->waitall(2, requests, MPI_STATUSES_IGNORE);
  return 3;
}

static int allreduce(const Mpi* mpi) {
  mpi->allreduce(&sent, &received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return 1;
}

static int failed_poll(const Mpi* mpi) {
  int found;
  mpi->iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return 1;
}

/* The library's own functions. It is known by PMPI_Wtime, which no recorder takes over. */
static Mpi unrecorded_mpi(void) {
  Dl_info file;
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Wtime"), &file);
  void* library = dlopen(file.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  return (Mpi){dlsym(library, "PMPI_Send"),  dlsym(library, "PMPI_Recv"),    dlsym(library, "PMPI_Isend"),
               dlsym(library, "PMPI_Irecv"), dlsym(library, "PMPI_Waitall"), dlsym(library, "PMPI_Allreduce"),
               dlsym(library, "PMPI_Iprobe")};
}

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double call_ns(Pattern* pattern, const Mpi* mpi) {
  const double start_ns = cpu_ns();
  for (int calls = 0; calls < CALLS_PER_ROUND;) calls += pattern(mpi);
  return (cpu_ns() - start_ns) / CALLS_PER_ROUND;
}

/* Means, so that the few rounds in which the recorder writes to disk count in full. */
static void measure(const char* name, Pattern* pattern, int rounds) {
  const Mpi unrecorded = unrecorded_mpi();
  const Mpi recorded = {MPI_Send, MPI_Recv, MPI_Isend, MPI_Irecv, MPI_Waitall, MPI_Allreduce, MPI_Iprobe};
  double unrecorded_ns = 0, recorded_ns = 0;
  for (int round = 0; round < rounds; ++round) {
    unrecorded_ns += call_ns(pattern, &unrecorded);
    recorded_ns += call_ns(pattern, &recorded);
  }
  printf("%s;%f;%f\n", name, unrecorded_ns / rounds, recorded_ns / rounds);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int rounds = atoi(argv[1]);
  measure("Send, Recv", send_recv, rounds);
  measure("Irecv, Isend, Waitall", nonblocking, rounds);
  measure("Allreduce", allreduce, rounds);
  measure("An Iprobe that fails", failed_poll, rounds);
  MPI_Finalize();
}
