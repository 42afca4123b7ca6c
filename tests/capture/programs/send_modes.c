/* 2 ranks. Rank 0 sends, rank 1 receives; a message with tag t has t * 100 B.
 * Tags 1 Ssend, 2 Bsend, 3 Rsend, 4 Issend, 5 Ibsend, 6 persistent (3 Start and
 * 2 Startall), 7 Isend whose request is freed, 8 Request_get_status before Wait.
 * Also one empty message (tag 0), a cancelled receive and MPI_PROC_NULL calls. */
#include "common.h"
static char buf[1000], other[1000], pool[10000];

static void take(int t) { MPI_Recv(buf, 1000, MPI_BYTE, 0, t, WORLD, MPI_STATUS_IGNORE); }
int main(int argc, char** argv) {
  MPI_Request r;
  MPI_Status s;
  void* p;
  int n, f;
  start(&argc, &argv, 2, 0);
  MPI_Buffer_attach(pool, sizeof pool);
  PHASE("ssend", if (rank) take(1); else MPI_Ssend(buf, 100, MPI_BYTE, 1, 1, WORLD));
  PHASE("bsend", if (rank) take(2); else MPI_Bsend(buf, 200, MPI_BYTE, 1, 2, WORLD));
  PHASE("rsend", if (rank) MPI_Irecv(buf, 1000, MPI_BYTE, 0, 3, WORLD, &r); MPI_Barrier(WORLD);
        if (rank) MPI_Wait(&r, &s); else MPI_Rsend(buf, 300, MPI_BYTE, 1, 3, WORLD));
  PHASE(
      "issend", if (rank) take(4); else {
        MPI_Issend(buf, 400, MPI_BYTE, 1, 4, WORLD, &r);
        MPI_Wait(&r, &s);
      });
  PHASE(
      "ibsend", if (rank) take(5); else {
        MPI_Ibsend(buf, 500, MPI_BYTE, 1, 5, WORLD, &r);
        MPI_Wait(&r, &s);
      });
  PHASE(
      "persistent", if (rank) MPI_Recv_init(buf, 1000, MPI_BYTE, 0, 6, WORLD, &r);
      else MPI_Send_init(buf, 600, MPI_BYTE, 1, 6, WORLD, &r); for (int i = 0; i < 3; i++) {
        MPI_Start(&r);
        MPI_Wait(&r, &s);
      } for (int i = 0; i < 2; i++) {
        MPI_Startall(1, &r);
        MPI_Waitall(1, &r, &s);
      } MPI_Wait(&r, &s); /* inactive request */
      MPI_Request_free(&r));
  PHASE(
      "request_free", if (rank) take(7); else {
        MPI_Isend(buf, 700, MPI_BYTE, 1, 7, WORLD, &r);
        MPI_Request_free(&r);
      } MPI_Barrier(WORLD));
  PHASE(
      "get_status", if (rank) {
        MPI_Irecv(buf, 1000, MPI_BYTE, 0, 8, WORLD, &r);
        while (MPI_Request_get_status(r, &f, &s), !f) sleep_ms(1);
        MPI_Wait(&r, &s);
      } else MPI_Send(buf, 800, MPI_BYTE, 1, 8, WORLD));
  PHASE("empty", if (rank) take(0); else MPI_Send(buf, 0, MPI_BYTE, 1, 0, WORLD));
  PHASE(
      "cancel", if (rank) {
        MPI_Irecv(buf, 1000, MPI_BYTE, 0, 99, WORLD, &r);
        MPI_Cancel(&r);
        MPI_Wait(&r, &s);
      });
  PHASE("proc_null", MPI_Send(buf, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
        MPI_Recv(buf, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &s);
        MPI_Isend(buf, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &r); MPI_Wait(&r, &s);
        MPI_Irecv(buf, 10, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, &r); MPI_Wait(&r, &s);
        /* Half of each Sendrecv is real: 900 B from rank 0 to rank 1, tag 9. */
        MPI_Sendrecv(other, 900, MPI_BYTE, rank ? MPI_PROC_NULL : 1, 9, buf, 1000, MPI_BYTE,
                     rank ? 0 : MPI_PROC_NULL, 9, WORLD, &s));
  MPI_Buffer_detach(&p, &n);
  MPI_Finalize();
}
