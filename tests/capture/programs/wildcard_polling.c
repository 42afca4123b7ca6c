/* 4 ranks. In each of 8 phases (tags 1..8) rank r = 1..3 sleeps (4 - r) * 3 ms
 * and sends r * 100 B to rank 0, which receives in a different way each time.
 * With any argument it runs the two matched-probe phases (tags 9, 10) instead. */
#include "common.h"
static char buf[3][1000];
static MPI_Request r[3];

static void post(int tag) {
  for (int i = 0; i < 3; i++) MPI_Irecv(buf[i], 1000, MPI_BYTE, MPI_ANY_SOURCE, tag, WORLD, &r[i]);
}

int main(int argc, char** argv) {
  int f, n, idx[3];
  MPI_Status s;
  MPI_Message m;
  start(&argc, &argv, 4, 0);
  for (int t = argc > 1 ? 9 : 1; t <= (argc > 1 ? 10 : 8); t++) {
    MPI_Barrier(WORLD);
    if (rank) {
      sleep_ms((4 - rank) * 3);
      MPI_Send(buf[0], rank * 100, MPI_BYTE, 0, t, WORLD);
    } else if (t == 1)
      PHASE("any_source", for (int i = 0; i < 3; i++)
                              MPI_Recv(buf[0], 1000, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &s));
    else if (t == 2)
      PHASE(
          "probe", for (int i = 0; i < 3; i++) {
            MPI_Probe(MPI_ANY_SOURCE, t, WORLD, &s);
            MPI_Recv(buf[0], 1000, MPI_BYTE, s.MPI_SOURCE, t, WORLD, &s);
          });
    else if (t == 3)
      PHASE(
          "iprobe", for (int i = 0; i < 3; i++) {
            while (MPI_Iprobe(MPI_ANY_SOURCE, t, WORLD, &f, &s), !f) sleep_ms(1);
            MPI_Recv(buf[0], 1000, MPI_BYTE, s.MPI_SOURCE, t, WORLD, &s);
          });
    else if (t == 4)
      PHASE("test", post(t); for (int i = 0; i < 3; i++) while (MPI_Test(&r[i], &f, &s), !f) sleep_ms(1));
    else if (t == 5)
      PHASE("waitany", post(t); for (int i = 0; i < 3; i++) MPI_Waitany(3, r, idx, &s));
    else if (t == 6)
      PHASE("waitsome", post(t);
            for (int done = 0; done < 3; done += n) MPI_Waitsome(3, r, &n, idx, MPI_STATUSES_IGNORE));
    else if (t == 7)
      PHASE("testall", post(t); while (MPI_Testall(3, r, &f, MPI_STATUSES_IGNORE), !f) sleep_ms(1));
    else if (t == 8)
      PHASE("testany", post(t);
            for (int i = 0; i < 3; i++) while (MPI_Testany(3, r, idx, &f, &s), !f) sleep_ms(1));
    else if (t == 9)
      PHASE(
          "mprobe", for (int i = 0; i < 3; i++) {
            MPI_Mprobe(MPI_ANY_SOURCE, t, WORLD, &m, &s);
            MPI_Mrecv(buf[0], 1000, MPI_BYTE, &m, &s);
          });
    else
      PHASE(
          "improbe", for (int i = 0; i < 3; i++) {
            while (MPI_Improbe(MPI_ANY_SOURCE, t, WORLD, &f, &m, &s), !f) sleep_ms(1);
            MPI_Imrecv(buf[0], 1000, MPI_BYTE, &m, &r[0]);
            MPI_Wait(&r[0], &s);
          });
  }
  MPI_Finalize();
}
