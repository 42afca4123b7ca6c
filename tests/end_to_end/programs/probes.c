/* 3 ranks, numbered backwards in their communicator. Rank 0 probes for one message and receives others first.
 *
 * From rank 1 come 10 B with tag 1 and 20 B with tag 2. From rank 2, 30 B with tag 3, which a receive awaits
 * already, then 40 B and 50 B with that tag too. With an argument, rank 1's messages leave before a window
 * opens, and it sends 60 B with tag 2 inside it. */
#include <mpi.h>
#include <tracewind.h>

enum { ZERO = 2, ONE = 1, TWO = 0 };
static char out[100], in[100], early[100];
static MPI_Comm comm;

static void send(int bytes, int tag) { MPI_Send(out, bytes, MPI_CHAR, ZERO, tag, comm); }
static void receive(int sender, int tag) {
  MPI_Recv(in, 100, MPI_CHAR, sender, tag, comm, MPI_STATUS_IGNORE);
}

static void probe_and_receive(void) {
  MPI_Request request;
  MPI_Irecv(early, 100, MPI_CHAR, TWO, 3, comm, &request);
  MPI_Probe(MPI_PROC_NULL, 0, comm, MPI_STATUS_IGNORE);
  MPI_Probe(MPI_ANY_SOURCE, 2, comm, MPI_STATUS_IGNORE);
  for (int found = 0; !found;) MPI_Iprobe(TWO, MPI_ANY_TAG, comm, &found, MPI_STATUS_IGNORE);
  receive(ONE, 1);
  MPI_Probe(ONE, 2, comm, MPI_STATUS_IGNORE);
  receive(ONE, 2);
  receive(TWO, 3);
  receive(TWO, 3);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  int rank;
  const int is_cut = argc > 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
  if (!is_cut || rank != 1) tracewind_record_start();
  if (rank == 0) {
    probe_and_receive();
    if (is_cut) receive(ONE, 2);
  } else if (rank == 1) {
    send(10, 1);
    send(20, 2);
    if (is_cut) {
      tracewind_record_start();
      send(60, 2);
    }
  } else {
    for (int bytes = 30; bytes <= 50; bytes += 10) send(bytes, 3);
  }
  MPI_Finalize();
}
