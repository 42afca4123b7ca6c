/* 6 ranks. On each communicator: Bcast of 100 B from local rank 1, Reduce of
 * 200 B to the last local rank, and 300 B from local rank 0 to local rank 1 (tag 7).
 * World ranks in local order:
 *   dup       0 1 2 3 4 5          reversed  5 4 3 2 1 0
 *   parity    4 2 0 | 5 3 1        grid      5 4 3 2 1 0 (2 x 3, on "reversed")
 *   rows      5 4 3 | 2 1 0        columns   5 2 | 4 1 | 3 0
 *   subset    4 1 3                trio      5 0 2 (Comm_create_group)
 * Last, an 8 B Allreduce on MPI_COMM_SELF. */
#include "common.h"

static void use(MPI_Comm c, const char* name) {
  static int a[75], b[75];
  int me, n;
  if (c == MPI_COMM_NULL) return;
  if (name) MPI_Comm_set_name(c, name);
  MPI_Comm_rank(c, &me);
  MPI_Comm_size(c, &n);
  MPI_Bcast(a, 25, MPI_INT, 1, c);
  MPI_Reduce(a, b, 50, MPI_INT, MPI_SUM, n - 1, c);
  if (me == 0) MPI_Send(a, 75, MPI_INT, 1, 7, c);
  if (me == 1) MPI_Recv(a, 75, MPI_INT, 0, 7, c, MPI_STATUS_IGNORE);
}

int main(int argc, char** argv) {
  MPI_Comm c, rev, grid;
  MPI_Group world, g;
  double x = 0, y;
  start(&argc, &argv, 6, 0);
  MPI_Comm_group(WORLD, &world);
  PHASE("dup", MPI_Comm_dup(WORLD, &c); use(c, NULL); MPI_Comm_free(&c));
  PHASE("reversed", MPI_Comm_split(WORLD, 0, -rank, &rev); use(rev, "reversed"));
  PHASE("parity", MPI_Comm_split(WORLD, rank % 2, -rank, &c); use(c, NULL); MPI_Comm_free(&c));
  PHASE("grid", MPI_Cart_create(rev, 2, (int[]){2, 3}, (int[]){1, 0}, 0, &grid); use(grid, "grid"));
  PHASE("rows", MPI_Cart_sub(grid, (int[]){0, 1}, &c); use(c, "row"); MPI_Comm_free(&c));
  PHASE("columns", MPI_Cart_sub(grid, (int[]){1, 0}, &c); use(c, "column"); MPI_Comm_free(&c));
  PHASE("subset", MPI_Group_incl(world, 3, (int[]){4, 1, 3}, &g); MPI_Comm_create(WORLD, g, &c);
        use(c, NULL));
  PHASE(
      "trio", if (rank == 5 || rank == 0 || rank == 2) {
        MPI_Group_incl(world, 3, (int[]){5, 0, 2}, &g);
        MPI_Comm_create_group(WORLD, g, 0, &c);
        use(c, NULL);
      });
  PHASE("self", MPI_Allreduce(&x, &y, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF));
  MPI_Finalize();
}
