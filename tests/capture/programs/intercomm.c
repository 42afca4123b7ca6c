/* 5 ranks. Group A = world 0 1, group B = world 4 3 2 (in local order).
 * Across the intercommunicator: A's rank i sends 500 B to B's rank i (tag 5);
 * Bcast of 100 B from world 1; Reduce of 200 B to world 1; Allreduce of 40 B;
 * Barrier. Then the groups merge (A first) for an Allreduce of 40 B. */
#include "common.h"

int main(int argc, char** argv) {
  static int a[125], b[125];
  MPI_Comm local, inter, merged;
  int me;
  start(&argc, &argv, 5, 0);
  int in_b = rank >= 2;
  MPI_Comm_split(WORLD, in_b, in_b ? -rank : rank, &local);
  MPI_Intercomm_create(local, 0, WORLD, in_b ? 0 : 4, 42, &inter);
  MPI_Comm_rank(inter, &me);
  if (!in_b)
    MPI_Send(a, 125, MPI_INT, me, 5, inter);
  else if (me < 2)
    MPI_Recv(a, 125, MPI_INT, me, 5, inter, MPI_STATUS_IGNORE);
  int root = in_b ? 1 : me == 1 ? MPI_ROOT : MPI_PROC_NULL;
  MPI_Bcast(a, 25, MPI_INT, root, inter);
  MPI_Reduce(a, b, 50, MPI_INT, MPI_SUM, root, inter);
  MPI_Allreduce(a, b, 10, MPI_INT, MPI_SUM, inter);
  MPI_Barrier(inter);
  MPI_Intercomm_merge(inter, in_b, &merged);
  MPI_Allreduce(a, b, 10, MPI_INT, MPI_SUM, merged);
  MPI_Comm_free(&merged);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&local);
  MPI_Finalize();
}
